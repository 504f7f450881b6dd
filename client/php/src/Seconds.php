<?php

declare(strict_types=1);

namespace Hitd;

/** @internal */
final class Seconds
{
    private const LONGEST = 1e12;

    /** Rounds up, so that no lifetime becomes 0. */
    public static function toMs(float $seconds): int
    {
        if (!($seconds > 0 && $seconds <= self::LONGEST)) {
            throw new \ValueError("a lifetime must be a positive number of seconds up to 1e12, not $seconds");
        }
        return (int) ceil($seconds * 1000);
    }
}
