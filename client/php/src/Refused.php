<?php

declare(strict_types=1);

namespace Hitd;

/** hitd answered with an error, so the call changed nothing. */
final class Refused extends Failure
{
    /** The error's first word, such as ERR, WRONGTYPE, MISCONF (the disk) or OOM (the quota). */
    public function kind(): string
    {
        return explode(' ', $this->getMessage(), 2)[0];
    }
}
