<?php

declare(strict_types=1);

$redis = new Redis();
$redis->connect($argv[1]);
try {
    var_export($redis->incr('php'));
} catch (RedisException $error) {
    echo 'thrown: ', $error->getMessage();
}
