<?php

declare(strict_types=1);

$redis = new Redis();
$redis->pconnect($argv[1]);
$redis->select(1);
$redis->setOption(Redis::OPT_SERIALIZER, Redis::SERIALIZER_PHP);
$redis->setEx('user', 3600, ['name' => "Ann\0"]);
$seen['value'] = $redis->get('user');
$seen['multi'] = $redis->multi()->incr('n')->expire('n', 3600)->incrByFloat('f', 1.5)->exec();

$other = new Redis();
$other->connect($argv[1]);
$other->select(1);
$redis->watch('n');
$other->incr('n');
$seen['watched'] = $redis->multi()->incr('n')->exec();

$redis->mSet(array_fill_keys(array_map(fn ($i) => "page:$i", range(1, 95)), 'x'));
$cursor = null;
$seen['scanned'] = 0;
while (($keys = $redis->scan($cursor, 'page:*')) !== false) {
    $seen['scanned'] += count($keys);
}
$seen['flush'] = [$redis->flushAll(), $redis->dbSize(), $redis->flushDb(), $redis->dbSize()];
echo json_encode($seen);
