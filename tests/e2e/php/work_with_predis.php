<?php

declare(strict_types=1);

require 'Predis/autoload.php';

$redis = new Predis\Client(['scheme' => 'unix', 'path' => $argv[1], 'database' => 1]);
$seen['claims'] = [(string) $redis->set('k', 'a', 'EX', 3600, 'NX'), $redis->set('k', 'b', 'NX')];
$seen['pipeline'] = $redis->pipeline()->incr('n')->incrby('n', 9)->get('k')->execute();
$seen['transaction'] = $redis->transaction(['cas' => true, 'watch' => 'n'], function ($transaction) {
    $total = $transaction->get('n');
    $transaction->multi();
    $transaction->incrby('n', $total);
});
$seen['limit'] = $redis->executeRaw(['HIT.LIMIT', 'limit', 3, '1h']);
$redis->mset(array_fill_keys(array_map(fn ($i) => "page:$i", range(1, 95)), 'x'));
$seen['scanned'] = iterator_count(new Predis\Collection\Iterator\Keyspace($redis, 'page:*'));
echo json_encode($seen);
