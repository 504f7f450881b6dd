<?php

// Every request comes here. It is counted under its endpoint's name, and then answered.

declare(strict_types=1);

require __DIR__ . '/../../autoload.php';
require __DIR__ . '/api.php';

$hitd = new Hitd\Client($_SERVER['HITD_SOCKET']);
[$endpoint, $arguments] = Game\route($_SERVER['REQUEST_METHOD'], $_SERVER['DOCUMENT_URI']);

try {
    // hit() fails at once while hitd restarts. add() waits for it, so no request goes uncounted.
    $hitd->hit("api:$endpoint") || $hitd->add("api:$endpoint");
    Game\respond($endpoint, ...Game\handle($endpoint, $arguments, $hitd));
} catch (Hitd\Failure $failure) {
    error_log($failure->getMessage());
    Game\respond($endpoint, 503, ['error' => 'try again soon']);
}
