<?php

// A small game's API. Each endpoint returns an HTTP status and a body.

declare(strict_types=1);

namespace Game;

use Hitd\Client;

const GIFTS_PER_DAY = 3;
const SEATS_PER_INVITE = 4;

const ROUTES = [
    'shop' => '~^GET /shop$~D',
    'gift' => '~^POST /players/(\d{1,18})/gifts$~D',
    'join' => '~^POST /invites/(\w{1,32})/seats$~D',
    'stats' => '~^GET /stats$~D',
];

/**
 * Counters are named after endpoints and not paths, so that no visitor can invent one.
 *
 * @return array{string, list<string>} The endpoint, and its arguments from the path.
 */
function route(string $method, string $path): array
{
    foreach (ROUTES as $endpoint => $pattern) {
        if (preg_match($pattern, "$method $path", $parts)) {
            return [$endpoint, array_slice($parts, 1)];
        }
    }
    return ['unknown', []];
}

/**
 * @param list<string> $arguments
 * @return array{int, array<string, mixed>}
 */
function handle(string $endpoint, array $arguments, Client $hitd): array
{
    return match ($endpoint) {
        'shop' => shop(),
        'gift' => sendGift($hitd, (int) $arguments[0]),
        'join' => takeSeat($hitd, $arguments[0]),
        'stats' => stats($hitd),
        'unknown' => [404, ['error' => 'there is no such endpoint']],
    };
}

/** @param array<string, mixed> $body */
function respond(string $endpoint, int $status, array $body): void
{
    http_response_code($status);
    header('Content-Type: application/json');
    header("X-Endpoint: $endpoint"); // For nginx's access log.
    echo json_encode($body), "\n";
}

/** @return array{int, array<string, mixed>} */
function shop(): array
{
    return [200, ['prices' => ['sword' => 120, 'shield' => 80, 'potion' => 15]]];
}

/** @return array{int, array<string, mixed>} */
function sendGift(Client $hitd, int $player): array
{
    $verdict = $hitd->limit("gifts:$player", GIFTS_PER_DAY, 'day');
    if (!$verdict->allowed) {
        header('Retry-After: ' . ceil($verdict->retryAfterMs / 1000));
        return [429, ['error' => 'no more gifts today']];
    }
    return [201, ['gifts_left' => $verdict->remaining]];
}

/** @return array{int, array<string, mixed>} */
function takeSeat(Client $hitd, string $invite): array
{
    $seat = $hitd->addBounded("seats:$invite", max: SEATS_PER_INVITE);
    return $seat === null ? [409, ['error' => 'the invite is full']] : [201, ['seat' => $seat]];
}

/** @return array{int, array<string, mixed>} */
function stats(Client $hitd): array
{
    $keys = array_map(static fn (string $endpoint): string => "api:$endpoint", [...array_keys(ROUTES), 'unknown']);
    return [200, $hitd->getMany($keys)];
}
