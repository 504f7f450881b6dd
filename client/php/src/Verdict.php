<?php

declare(strict_types=1);

namespace Hitd;

/** What an action limit said. */
final class Verdict
{
    /**
     * @param int $remaining The least room that is left among the limits.
     * @param int $retryAfterMs The wait until the action would be allowed, or 0.
     */
    public function __construct(
        public readonly bool $allowed,
        public readonly int $remaining,
        public readonly int $retryAfterMs,
    ) {
    }
}
