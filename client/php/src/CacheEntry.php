<?php

declare(strict_types=1);

namespace Hitd;

/**
 * A cached value, stored with the Unix time at which it goes stale.
 *
 * @internal
 */
final class CacheEntry
{
    private const MAX_DEPTH = 512;

    private function __construct(public readonly mixed $value, private readonly float $staleAt)
    {
    }

    public function isFresh(): bool
    {
        return microtime(true) < $this->staleAt;
    }

    /**
     * @param list<class-string> $classes
     * @throws \ValueError if decode() could not restore the value
     */
    public static function encode(mixed $value, float $ttl, array $classes): string
    {
        $bytes = serialize([$value, microtime(true) + $ttl]);
        self::restore($bytes, $classes);
        return $bytes;
    }

    /**
     * Returns null if the bytes are no entry, or hold a class that is not listed or has changed.
     *
     * @param list<class-string> $classes
     */
    public static function decode(?string $bytes, array $classes): ?self
    {
        try {
            $fields = $bytes === null ? null : self::restore($bytes, $classes);
        } catch (\Throwable) {
            return null;
        }
        $isEntry = is_array($fields) && array_keys($fields) === [0, 1] && is_float($fields[1]);
        return $isEntry ? new self(...$fields) : null;
    }

    /**
     * Anyone who may connect can have written the bytes, so they make only objects of $classes.
     *
     * @param list<class-string> $classes
     */
    private static function restore(string $bytes, array $classes): mixed
    {
        set_error_handler(static fn (int $level, string $message): bool => $level & (E_NOTICE | E_WARNING)
            ? throw new \ValueError("cannot cache this value: $message")
            : true);
        try {
            $value = unserialize($bytes, ['allowed_classes' => $classes]);
        } finally {
            restore_error_handler();
        }
        // Most values hold no object, and need no walk.
        if (preg_match('/[OC]:\+?\d+:"/', $bytes)) {
            self::checkRestored($value, new \SplObjectStorage(), 0);
        }
        return $value;
    }

    /** @param \SplObjectStorage<object, null> $seen */
    private static function checkRestored(mixed $value, \SplObjectStorage $seen, int $depth): void
    {
        if ($value instanceof \__PHP_Incomplete_Class) {
            $class = ((array) $value)['__PHP_Incomplete_Class_Name'];
            throw new \ValueError("cannot cache an object of class $class; list it in \$classes, or use an array");
        }
        if ($depth > self::MAX_DEPTH) {
            throw new \ValueError('cannot cache a value that is nested more than ' . self::MAX_DEPTH . ' deep');
        }
        if (is_object($value) && !isset($seen[$value])) {
            $seen[$value] = null;
            $value = (array) $value;
        }
        foreach (is_array($value) ? $value : [] as $item) {
            self::checkRestored($item, $seen, $depth + 1);
        }
    }
}
