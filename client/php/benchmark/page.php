<?php

// The example's /shop, counted in the way that the query string names.

declare(strict_types=1);

require __DIR__ . '/../example/app/api.php';

[$endpoint] = Game\route($_SERVER['REQUEST_METHOD'], $_SERVER['DOCUMENT_URI']);
$key = "api:$endpoint";
$way = $_GET['way'];
$peers = get_cfg_var('benchmark.folder');

// /shop does next to nothing. This stands for a page's own work.
if (isset($_GET['work'])) {
    hash('sha256', str_repeat('.', 1024 * (int) $_GET['work']));
}

$start = hrtime(true);
if ($way === 'hitd') {
    require __DIR__ . '/../autoload.php';
    $loaded = hrtime(true);
    $hitd = new Hitd\Client($_SERVER['HITD_SOCKET']);
    $hitd->hit($key) || $hitd->add($key);
} elseif ($way === 'append') {
    $file = fopen("$peers/$key", 'a');
    fwrite($file, '.');
    fclose($file);
} elseif ($way === 'phpredis') {
    $redis = new Redis();
    $redis->pconnect("$peers/redis.sock");
    $redis->incr($key);
} elseif ($way === 'mariadb') {
    $database = new mysqli('p:localhost', 'root', '', 'game', 0, "$peers/mariadb.sock");
    $database->query("UPDATE counters SET total = total + 1 WHERE name = '{$database->real_escape_string($key)}'");
}
$end = hrtime(true);

if (isset($_GET['timed'])) {
    echo json_encode(['all' => $end - $start, 'loading' => ($loaded ?? $start) - $start]);
} else {
    Game\respond($endpoint, ...Game\shop());
}
