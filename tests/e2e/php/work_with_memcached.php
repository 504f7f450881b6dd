<?php

declare(strict_types=1);

$cache = new Memcached();
$cache->addServer($argv[1], 0);
// The long one is compressed, which the flags also record.
$values = ['int' => 5, 'digits' => '5', 'float' => 1.5, 'bool' => true, 'array' => ['a' => 1],
    'long' => str_repeat('x', 5000)];
$cache->setMulti($values, 3600);
$seen['counted'] = [$cache->increment('int', 10), $cache->decrement('int'), $cache->increment('no')];
$seen['values'] = $cache->getMulti(array_keys($values));
$version = $cache->get('digits', null, Memcached::GET_EXTENDED)['cas'];
$seen['cas'] = [$cache->cas($version, 'digits', '6'), $cache->cas($version, 'digits', '7')];
$seen['others'] = [$cache->add('int', 0), $cache->touch('int', 0), $cache->delete('bool'), $cache->flush()];
$seen['items'] = current($cache->getStats())['curr_items'];
echo json_encode($seen);
