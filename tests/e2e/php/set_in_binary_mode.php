<?php

declare(strict_types=1);

$cache = new Memcached();
$cache->setOption(Memcached::OPT_BINARY_PROTOCOL, true);
$cache->addServer($argv[1], 0);
echo json_encode([
    'stored' => $cache->set('k', 1),
    'timed_out' => $cache->getResultCode() === Memcached::RES_TIMEOUT,
]);
