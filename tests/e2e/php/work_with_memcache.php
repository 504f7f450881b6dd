<?php

declare(strict_types=1);

$cache = memcache_connect("unix://$argv[1]", 0);
$values = ['int' => 5, 'digits' => '5', 'float' => 1.5, 'bool' => true, 'array' => ['a' => 1]];
foreach ($values as $key => $value) {
    memcache_set($cache, $key, $value, 0, 3600);
}
memcache_set($cache, 'long', str_repeat('x', 5000), MEMCACHE_COMPRESSED);
$seen['counted'] = [
    memcache_increment($cache, 'int', 10),
    memcache_decrement($cache, 'int'),
    memcache_increment($cache, 'no'),
];
$seen['values'] = memcache_get($cache, [...array_keys($values), 'long']);
$seen['others'] = [memcache_add($cache, 'int', 0), memcache_delete($cache, 'bool')];
$seen['items'] = (int) memcache_get_stats($cache)['curr_items'];
echo json_encode($seen);
