<?php

declare(strict_types=1);

$replies = [];
// The second round reuses the persistent connection.
for ($round = 0; $round < 2; $round++) {
    $redis = new Redis();
    $redis->pconnect($argv[1]);
    $replies[] = $redis->incr('php');
    $replies[] = $redis->pipeline()->incrBy('php', 10)->decr('php')->exec();
    unset($redis);
}

$redis = new Redis();
$redis->connect($argv[1]);
$replies[] = $redis->rawCommand('HIT.ADD', 'php', 100, "\0binary", 1);
$replies[] = $redis->mGet(['php', "\0binary", 'never']);
$replies[] = $redis->incrBy('php', PHP_INT_MAX);
echo json_encode($replies);
