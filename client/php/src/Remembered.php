<?php

declare(strict_types=1);

namespace Hitd;

/**
 * One key of Client::remember().
 *
 * @internal
 */
final class Remembered
{
    private readonly string $entryKey;
    private readonly string $leaseKey;
    /** The stored bytes as last read, and what they hold. */
    private ?string $bytes = null;
    private ?CacheEntry $entry = null;

    /** @param list<class-string> $classes */
    public function __construct(private readonly Caller $caller, string $key, private readonly array $classes)
    {
        // The prefixes keep a cached value from replacing a counter.
        $this->entryKey = "remember:$key";
        $this->leaseKey = "remember-lease:$key";
    }

    public function get(callable $compute, float $ttl, float $staleFor, float $leaseSeconds): mixed
    {
        $lifetimeMs = Seconds::toMs($ttl) + ($staleFor === 0.0 ? 0 : Seconds::toMs($staleFor));
        $lease = null;
        try {
            try {
                $lease = $this->awaitValueOrLease($leaseSeconds);
                // Another caller may have finished between the read and the lease.
                if ($lease === null ? $this->entry !== null : $this->readIsFresh()) {
                    return $this->entry->value;
                }
            } catch (Failure $failure) {
                self::rethrowMistake($failure);
                return $compute();
            }
            $value = $compute();
            $this->store(CacheEntry::encode($value, $ttl, $this->classes), $lifetimeMs, $lease);
            return $value;
        } finally {
            $lease?->release();
        }
    }

    public function forget(): void
    {
        $this->caller->once(['DEL', $this->entryKey]);
    }

    /** Returns null once there is an entry to use, or after one lease's length without any. */
    private function awaitValueOrLease(float $leaseSeconds): ?Lease
    {
        $patience = new Deadline($leaseSeconds);
        while (!$this->readIsFresh()) {
            $lease = Lease::take($this->caller, $this->leaseKey, $leaseSeconds);
            if ($lease !== null || $this->entry !== null || !$patience->pause()) {
                return $lease;
            }
        }
        return null;
    }

    private function readIsFresh(): bool
    {
        $this->bytes = $this->caller->repeatable(['GET', $this->entryKey]);
        $this->entry = CacheEntry::decode($this->bytes, $this->classes);
        return $this->entry?->isFresh() ?? false;
    }

    private function store(string $bytes, int $lifetimeMs, ?Lease $lease): void
    {
        // Without a running lease, a caller that started later may have stored a newer value.
        $ifUnchanged = $this->bytes === null ? ['NX'] : ['IFEQ', $this->bytes];
        $condition = $lease === null || $lease->end->hasPassed() ? $ifUnchanged : [];
        try {
            $this->caller->repeatable(['SET', $this->entryKey, $bytes, 'PX', $lifetimeMs, ...$condition]);
        } catch (Failure $failure) {
            self::rethrowMistake($failure);
        }
    }

    /** A page can do without its cache, but a key or value that is too large would never be cached. */
    private static function rethrowMistake(Failure $failure): void
    {
        if ($failure instanceof Refused && $failure->kind() === 'ERR') {
            throw $failure;
        }
    }
}
