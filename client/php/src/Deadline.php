<?php

declare(strict_types=1);

namespace Hitd;

/**
 * An instant on the monotonic clock.
 *
 * @internal
 */
final class Deadline
{
    private const FIRST_PAUSE_US = 1_000;
    private const LONGEST_PAUSE_US = 25_000;

    private readonly float $endNs;
    private int $pauseUs = self::FIRST_PAUSE_US;

    public function __construct(float $seconds)
    {
        $this->endNs = hrtime(true) + $seconds * 1e9;
    }

    public function hasPassed(): bool
    {
        return $this->remainingUs() === 0;
    }

    /**
     * Makes the stream's next wait end here.
     *
     * @param resource $stream
     */
    public function limit($stream): void
    {
        // PHP rounds down to a millisecond, and would give up just before the deadline.
        stream_set_timeout($stream, 0, $this->hasPassed() ? 0 : $this->remainingUs() + 1_000);
    }

    /** Sleeps before another try, longer each time. False if no time is left for one. */
    public function pause(): bool
    {
        if ($this->hasPassed()) {
            return false;
        }
        usleep(min($this->pauseUs, $this->remainingUs()));
        $this->pauseUs = min(2 * $this->pauseUs, self::LONGEST_PAUSE_US);
        return true;
    }

    private function remainingUs(): int
    {
        return (int) max(0, ($this->endNs - hrtime(true)) / 1e3);
    }
}
