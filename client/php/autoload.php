<?php

// Loads the client without Composer.

declare(strict_types=1);

// A hit needs only these two, and an autoloader would take longer to find them.
require_once __DIR__ . '/src/Client.php';
require_once __DIR__ . '/src/Socket.php';

spl_autoload_register(static function (string $class): void {
    if (str_starts_with($class, 'Hitd\\') && is_file($file = __DIR__ . '/src/' . substr($class, 5) . '.php')) {
        require $file;
    }
});
