<?php

// Prints the nanoseconds that each way of counting takes in a loop, for each round, as JSON.
// Usage: php loop.php SOCKET FILE ROUNDS

declare(strict_types=1);

require __DIR__ . '/../autoload.php';

const CALLS = 20_000;

[, $socket, $path, $rounds] = $argv;
$hitd = new Hitd\Client($socket);
$ways = [
    'append' => static function () use ($path): void {
        for ($i = 0; $i < CALLS; ++$i) {
            $file = fopen($path, 'a');
            fwrite($file, '.');
            fclose($file);
        }
    },
    'hit' => static function () use ($hitd): void {
        for ($i = 0; $i < CALLS; ++$i) {
            $hitd->hit('loop');
        }
    },
    'new and hit' => static function () use ($socket): void {
        for ($i = 0; $i < CALLS; ++$i) {
            (new Hitd\Client($socket))->hit('loop');
        }
    },
];

$times = [];
for ($round = 0; $round < $rounds; ++$round) {
    foreach ($ways as $name => $way) {
        $start = hrtime(true);
        $way();
        $times[$name][] = (hrtime(true) - $start) / CALLS;
    }
}
if ($hitd->get('loop') !== 2 * CALLS * $rounds || filesize($path) !== CALLS * $rounds) {
    throw new RuntimeException('a count is wrong');
}
echo json_encode($times);
