<?php

declare(strict_types=1);

namespace Hitd;

/**
 * Counts, limits and caches through hitd. docs/php.md is the manual.
 *
 * hit() is one-way. Every other call is confirmed: it returns once its change is on disk, retries
 * a broken connection without counting twice, and throws a Failure. Times are in seconds.
 */
final class Client
{
    private const MAX_KEY_BYTES = 16 << 10;
    private const MAX_MEMO_KEYS = 100_000;
    private const ONE_WAY_INCRBY = "*3\r\n$6\r\nCLIENT\r\n$5\r\nREPLY\r\n$4\r\nSKIP\r\n*3\r\n$6\r\nINCRBY\r\n";

    private readonly Socket $socket;
    private ?Caller $caller = null;
    /** The socket rests in database 0, so a request for another goes between these. */
    private string $before = '';
    private string $after = '';
    /** @var array<array-key, int> */
    private array $memo = [];

    /**
     * Connects on first use.
     *
     * @param ?string $socketPath By default $HITD_SOCKET, else the user's socket, else the system's.
     * @param float $timeout For a confirmed call, with its retries.
     * @param float $hitTimeout How long hit() waits for room in a full socket.
     */
    public function __construct(
        ?string $socketPath = null,
        private readonly float $timeout = 2.0,
        private readonly float $hitTimeout = 0.1,
        int $database = 0,
    ) {
        $this->socket = new Socket($socketPath ?? (\getenv('HITD_SOCKET') ?: null));
        if (!($timeout > 0 && $timeout <= 86400 && $hitTimeout >= 0 && $hitTimeout <= 86400)) {
            throw new \ValueError('a timeout must be a positive number of seconds, and at most a day');
        }
        if ($database !== 0) {
            if ($database < 0 || $database > 15) {
                throw new \ValueError("there is no database $database; pick one from 0 to 15");
            }
            $this->before = Resp::encodeOneWay(['SELECT', $database]);
            $this->after = Resp::encodeOneWay(['SELECT', 0]);
        }
    }

    /**
     * Adds to a counter without waiting for hitd. It never throws or warns.
     *
     * @return bool True if the hit is in hitd's socket. False if it is not counted, and never will be.
     */
    public function hit(string $key, int $delta = 1): bool
    {
        unset($this->memo[$key]);
        $keyBytes = \strlen($key);
        $digits = (string) $delta;
        $digitCount = \strlen($digits);
        $command = self::ONE_WAY_INCRBY;
        // Written out, because Resp::encode() would cost as much as the write.
        return $keyBytes <= self::MAX_KEY_BYTES && $this->socket->send(
            "$this->before$command\$$keyBytes\r\n$key\r\n\$$digitCount\r\n$digits\r\n$this->after",
            $this->hitTimeout,
            \strlen($this->after),
        );
    }

    /**
     * Adds to a counter, and returns its total.
     *
     * @param ?string $eventId Another call with this id, from any process, only gets this one's result.
     */
    public function add(string $key, int $delta = 1, ?string $eventId = null): int
    {
        return $this->change('INCRBY', $key, [$delta], $eventId);
    }

    /**
     * Adds to a counter only if the total stays within the bounds.
     *
     * @param ?float $ttl Makes the counter expire, unless it already does.
     * @return ?int The total, or null if nothing was added.
     */
    public function addBounded(
        string $key,
        int $delta = 1,
        int $min = PHP_INT_MIN,
        int $max = PHP_INT_MAX,
        ?float $ttl = null,
        ?string $eventId = null,
    ): ?int {
        $expiry = $ttl === null ? [] : ['PX', Seconds::toMs($ttl), 'ENX'];
        $options = ['BYINT', $delta, 'LBOUND', $min, 'UBOUND', $max, ...$expiry];
        [$total, $added] = $this->change('INCREX', $key, $options, $eventId);
        return $added === $delta ? $total : null;
    }

    /** Stores the owner under a key that does not exist. Of all who try, one gets true. */
    public function claim(string $key, string $owner = '1', ?float $ttl = null): bool
    {
        $expiry = $ttl === null ? [] : ['PX', Seconds::toMs($ttl)];
        return $this->change('SET', $key, [$owner, 'NX', ...$expiry]) !== null;
    }

    /** Who has claimed the key, if anyone. */
    public function owner(string $key): ?string
    {
        return $this->caller()->repeatable(['GET', $key]);
    }

    /** Ends a claim, if it is still this owner's. */
    public function release(string $key, string $owner = '1'): bool
    {
        return $this->change('DELEX', $key, ['IFEQ', $owner]) === 1;
    }

    /** Deletes a counter, claim or limit, and returns whether it existed. */
    public function delete(string $key): bool
    {
        return $this->change('DEL', $key, []) === 1;
    }

    /**
     * Counts an action, unless that would make more than $max in the window.
     *
     * @param string $window A sliding one such as "10s" or "24h", or the calendar's "minute" to "month".
     * @param bool $peek Answers without counting.
     * @param ?string $zone The calendar's time zone. By default it is hitd's.
     */
    public function limit(
        string $key,
        int $max,
        string $window,
        int $cost = 1,
        bool $peek = false,
        ?string $zone = null,
    ): Verdict {
        return $this->limitAll([[$key, $max, $window]], $cost, $peek, $zone);
    }

    /**
     * Counts an action against every limit, or against none.
     *
     * @param non-empty-list<array{string, int, string}> $limits The key, max and window of each.
     */
    public function limitAll(array $limits, int $cost = 1, bool $peek = false, ?string $zone = null): Verdict
    {
        $words = [];
        foreach ($limits as [$key, $max, $window]) {
            array_push($words, 'AND', $key, $max, $window);
        }
        $command = ['HIT.LIMIT', ...array_slice($words, 1), 'COST', $cost, ...($zone === null ? [] : ['ZONE', $zone])];
        [$allowed, $remaining, $retryAfterMs] = $peek
            ? $this->caller()->repeatable([...$command, 'PEEK'])
            : $this->caller()->once($command);
        return new Verdict($allowed === 1, $remaining, $retryAfterMs);
    }

    /** A counter's total, which is 0 if it does not exist. */
    public function get(string $key, bool $memo = false): int
    {
        return $this->getMany([$key], $memo)[$key];
    }

    /**
     * Several totals, in one round trip.
     *
     * @param array<string|int> $keys
     * @param bool $memo Reuses what this object has read with $memo, and has not changed since.
     * @return array<array-key, int> By key, in the order given.
     */
    public function getMany(array $keys, bool $memo = false): array
    {
        $totals = [];
        foreach ($keys as $key) {
            $totals[$key] = $memo ? $this->memo[$key] ?? null : null;
        }
        $missing = array_keys($totals, null, true);
        $values = $missing === [] ? [] : $this->caller()->repeatable(['MGET', ...$missing]);
        if (count($this->memo) > self::MAX_MEMO_KEYS) {
            $this->clearMemo();
        }
        foreach ($missing as $index => $key) {
            $totals[$key] = (int) $values[$index];
            if ($values[$index] !== null && $values[$index] !== (string) $totals[$key]) {
                throw new Refused('WRONGTYPE the value of ' . var_export($key, true) . ' is not a counter');
            }
            if ($memo || isset($this->memo[$key])) {
                $this->memo[$key] = $totals[$key];
            }
        }
        return $totals;
    }

    /** For a process that serves many requests with one object: call it before each. */
    public function clearMemo(): void
    {
        $this->memo = [];
    }

    /**
     * What was added to a counter in each bucket that overlaps [$from, $to), in Unix time.
     *
     * @param 'minute'|'hour'|'day' $unit
     * @return array<int, int|numeric-string|null> By the bucket's start. Null is past retention.
     */
    public function history(string $key, string $unit, int $from, ?int $to = null): array
    {
        $buckets = $this->caller()->repeatable(['HIT.HISTORY', $key, $unit, $from, $to ?? time() + 1]);
        return array_column($buckets, 1, 0);
    }

    /**
     * The largest counters under a prefix: by total, or by what was added in [$from, $to).
     *
     * @return array<array-key, int|numeric-string>|null By key. Null if the period is past retention.
     */
    public function top(string $prefix, int $count = 10, ?int $from = null, ?int $to = null): ?array
    {
        $period = $from === null && $to === null ? [] : [$from ?? 0, $to ?? time() + 1];
        $rows = $this->caller()->repeatable(['HIT.TOP', $prefix, $count, ...$period]);
        return $rows === null ? null : array_column($rows, 1, 0);
    }

    /**
     * Returns a cached value. Once it is $ttl old, one caller computes the next while the rest get
     * the old one. While hitd is away, each caller computes its own.
     *
     * @template T
     * @param callable(): T $compute
     * @param float $staleFor How long after $ttl the old value is kept.
     * @param float $lease How long the others leave the job to one caller.
     * @param list<class-string> $classes The only classes that the value may hold.
     * @return T
     */
    public function remember(
        string $key,
        float $ttl,
        callable $compute,
        float $staleFor = 3600,
        float $lease = 10,
        array $classes = [],
    ): mixed {
        return (new Remembered($this->caller(), $key, $classes))->get($compute, $ttl, $staleFor, $lease);
    }

    /** Drops what remember() has cached under the key. */
    public function forget(string $key): void
    {
        (new Remembered($this->caller(), $key, []))->forget();
    }

    /** @param list<string|int> $arguments */
    private function change(string $command, string $key, array $arguments, ?string $eventId = null): mixed
    {
        unset($this->memo[$key]);
        return $this->caller()->once([$command, $key, ...$arguments], $eventId);
    }

    private function caller(): Caller
    {
        return $this->caller ??= new Caller($this->socket, $this->timeout, $this->before, $this->after);
    }
}
