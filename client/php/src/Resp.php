<?php

declare(strict_types=1);

namespace Hitd;

/**
 * The bytes of the Redis protocol, version 2.
 *
 * @internal
 */
final class Resp
{
    private const MAX_READ_BYTES = 1 << 16;

    /** @param list<string|int> $words */
    public static function encode(array $words): string
    {
        $request = '*' . count($words) . "\r\n";
        foreach ($words as $word) {
            $request .= '$' . strlen((string) $word) . "\r\n$word\r\n";
        }
        return $request;
    }

    /** @param list<string|int> $words */
    public static function encodeOneWay(array $words): string
    {
        return self::encode(['CLIENT', 'REPLY', 'SKIP']) . self::encode($words);
    }

    /**
     * Reads one reply. An error is returned, not thrown.
     *
     * @param resource $stream
     * @return string|int|list<mixed>|Refused|null
     * @throws Unavailable if no whole reply comes
     */
    public static function read($stream, Deadline $deadline): string|int|array|Refused|null
    {
        $deadline->limit($stream);
        $line = (string) fgets($stream, self::MAX_READ_BYTES);
        if (!str_ends_with($line, "\r\n")) {
            throw self::cutShort($stream);
        }
        $rest = substr($line, 1, -2);
        $size = (int) $rest;
        return match ($line[0]) {
            '+' => $rest,
            '-' => new Refused($rest),
            ':' => $size,
            '$' => $size < 0 ? null : self::readString($stream, $size, $deadline),
            '*' => $size < 0 ? null : self::readList($stream, $size, $deadline),
            default => throw new Unavailable('the reply is not in the Redis protocol'),
        };
    }

    /** @param resource $stream */
    private static function readString($stream, int $length, Deadline $deadline): string
    {
        $bytes = '';
        while (($missing = $length + 2 - strlen($bytes)) > 0) {
            $deadline->limit($stream);
            $piece = (string) fread($stream, min($missing, self::MAX_READ_BYTES));
            $bytes .= $piece !== '' ? $piece : throw self::cutShort($stream);
        }
        return substr($bytes, 0, $length);
    }

    /**
     * @param resource $stream
     * @return list<mixed>
     */
    private static function readList($stream, int $count, Deadline $deadline): array
    {
        $items = [];
        while ($count-- > 0) {
            $items[] = self::read($stream, $deadline);
        }
        return $items;
    }

    /** @param resource $stream */
    private static function cutShort($stream): Unavailable
    {
        $timedOut = stream_get_meta_data($stream)['timed_out'];
        return new Unavailable($timedOut ? 'it did not reply in time' : 'the connection broke');
    }
}
