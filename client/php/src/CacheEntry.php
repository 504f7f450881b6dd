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
        if (($class = self::unlistedClassIn($bytes, $classes)) !== null) {
            throw new \ValueError("cannot cache an object of class $class; list it in \$classes, or use an array");
        }
        set_error_handler(static fn (int $level, string $message): bool => $level & (E_NOTICE | E_WARNING)
            ? throw new \ValueError("cannot cache this value: $message")
            : true);
        try {
            return unserialize($bytes, ['allowed_classes' => $classes]);
        } finally {
            restore_error_handler();
        }
    }

    /**
     * unserialize() would silently put a useless object in its place. That shows in the bytes, but
     * not always in the value, where a container such as SplQueue hides it.
     *
     * @param list<class-string> $classes
     */
    private static function unlistedClassIn(string $bytes, array $classes): ?string
    {
        preg_match_all('/[OC]:\d+:"([^"]*)/', $bytes, $names);
        $suspects = array_flip(array_udiff(array_unique($names[1]), $classes, strcasecmp(...)));
        // A suspect may be mere text, so this steps over each string.
        $at = 0;
        while ($suspects && preg_match('/([sOC]):(\d+):"/', $bytes, $head, PREG_OFFSET_CAPTURE, $at)) {
            $at = $head[0][1] + strlen($head[0][0]);
            $text = substr($bytes, $at, (int) $head[2][0]);
            if ($head[1][0] !== 's' && isset($suspects[$text])) {
                return $text;
            }
            $at += strlen($text);
        }
        return null;
    }
}
