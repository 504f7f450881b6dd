<?php

declare(strict_types=1);

namespace Hitd;

/**
 * One caller's right to do a job, which ends by itself if the caller is killed.
 *
 * @internal
 */
final class Lease
{
    /** @var array<string, self>|null What this request holds, by token. Null until the first. */
    private static ?array $held = null;

    private function __construct(
        private readonly Caller $caller,
        private readonly string $key,
        private readonly string $token,
        private readonly int $processId,
        public readonly Deadline $end,
    ) {
    }

    /**
     * Returns null if another caller has it.
     *
     * @throws Failure
     */
    public static function take(Caller $caller, string $key, float $seconds): ?self
    {
        $lease = new self($caller, $key, bin2hex(random_bytes(16)), getmypid(), new Deadline($seconds));
        // A retry finds its own token. This way a caller that loses writes nothing.
        $holder = $caller->repeatable(['SET', $key, $lease->token, 'NX', 'GET', 'PX', Seconds::toMs($seconds)]);
        if ($holder !== null && $holder !== $lease->token) {
            return null;
        }
        if (self::$held === null) {
            // exit, a time limit and a fatal error all skip `finally`.
            register_shutdown_function(static function (): void {
                array_map(static fn (self $each) => $each->release(), self::$held);
            });
        }
        return self::$held[$lease->token] = $lease;
    }

    public function release(): void
    {
        unset(self::$held[$this->token]);
        try {
            // A child that the job forked leaves the lease to its parent.
            if (getmypid() === $this->processId) {
                $this->caller->repeatable(['DELEX', $this->key, 'IFEQ', $this->token]);
            }
        } catch (Failure) {
            // It will run out.
        }
    }
}
