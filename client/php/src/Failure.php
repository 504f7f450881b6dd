<?php

declare(strict_types=1);

namespace Hitd;

/** A confirmed call did not succeed. */
abstract class Failure extends \RuntimeException
{
}
