<?php

declare(strict_types=1);

namespace Hitd;

/** hitd gave no answer in time. */
final class Unavailable extends Failure
{
    /** @param bool $mayHaveRun Whether a change was sent, which hitd may have made or may yet make. */
    public function __construct(string $message, public readonly bool $mayHaveRun = false)
    {
        parent::__construct($message);
    }
}
