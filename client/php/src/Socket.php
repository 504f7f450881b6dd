<?php

declare(strict_types=1);

namespace Hitd;

/**
 * The process's persistent socket to one daemon, which every client of that path shares.
 *
 * Only the stream outlives a request, so its state is kept on it, as its chunk size: the one
 * number there that a script can swap without a system call. A user marks it busy, and marks it
 * idle again once no half request or unread reply is left. Whoever finds any other mark than its
 * own process's idle one has inherited it from a dead request or a parent, and connects anew.
 *
 * Streams report failure by warnings, and `@` would not keep the application's error handler from
 * seeing them. So send() sets a handler that ignores them, as must whoever calls the rest.
 *
 * @internal
 */
final class Socket
{
    /** PHP keys a persistent stream by path and port, and otherwise ignores a negative port. */
    private const PRIVATE_PORT = -4483;
    private const MAX_PATH_BYTES = 107;
    private const SLICE_BYTES = 1 << 16;

    /** Reads happen only under this mark, so it is the real chunk size. */
    private const BUSY = 1 << 14;
    /** Plus twice the process id, plus 1 while stalled. */
    private const IDLE = 1 << 24;

    /** Why take() last returned null. */
    public string $problem = '';

    /** @var resource|null */
    private $stream = null;
    private int $idleMark = 0;
    /** A hit has waited in vain, and the daemon has taken nothing since. */
    private bool $stalled = false;

    public function __construct(public readonly string $path)
    {
    }

    /** Writes a request that has no reply. False means that the daemon will never run it. */
    public function send(string $request, float $timeoutSeconds): bool
    {
        $length = \strlen($request);
        $written = 0;
        \set_error_handler(static fn (): bool => true);
        try {
            // A restart shows only when a write fails, so that is worth a second connection.
            for ($tries = 2; $tries > 0 && ($stream = $this->take()) !== null; --$tries) {
                $written = (int) \fwrite($stream, $request);
                if ($written === $length) {
                    $this->release($stream);
                    return true;
                }
                if (!$this->stalled) {
                    $written = $this->write($stream, $request, new Deadline($timeoutSeconds), $written);
                }
                $isFull = \stream_get_meta_data($stream)['timed_out'];
                \stream_set_timeout($stream, 0);
                $isIntact = $written === $length || ($isFull && $written === 0);
                $isIntact ? $this->release($stream, stalled: $written === 0) : \fclose($stream);
                if ($isIntact || $isFull) {
                    return $written === $length;
                }
            }
            return false;
        } catch (\Error) {
            // A signal handler or destructor has used the client meanwhile, and closed this stream.
            return $written === $length;
        } finally {
            \restore_error_handler();
        }
    }

    /**
     * Returns a stream whose timeout is 0. The caller must close it, or release it with that timeout.
     *
     * @return resource|null
     */
    public function take()
    {
        $stream = \is_resource($this->stream) ? $this->stream : $this->open();
        if ($stream === null) {
            return null;
        }
        $this->idleMark = self::IDLE + 2 * \getmypid();
        $mark = \stream_set_chunk_size($stream, self::BUSY);
        $this->stalled = $mark === $this->idleMark + 1;
        if ($mark === $this->idleMark || $this->stalled) {
            return $stream;
        }
        if (\ftell($stream) > 0) {
            \fclose($stream);
            return $this->take();
        }
        \stream_set_timeout($stream, 0);
        return $stream;
    }

    /** @param resource $stream */
    public function release($stream, bool $stalled = false): void
    {
        \stream_set_chunk_size($stream, $this->idleMark + (int) $stalled);
    }

    /**
     * Writes the bytes after the first $written, and returns how many are then written in all.
     *
     * @param resource $stream
     */
    public function write($stream, string $bytes, Deadline $deadline, int $written = 0): int
    {
        // PHP's timeout starts again whenever a write makes progress, so each gets only a slice.
        do {
            $slice = substr($bytes, $written, self::SLICE_BYTES);
            $deadline->limit($stream);
            $count = (int) fwrite($stream, $slice);
            $written += $count;
        } while ($count === strlen($slice) && $written < strlen($bytes));
        return $written;
    }

    /** @return resource|null */
    private function open()
    {
        if (\strlen($this->path) > self::MAX_PATH_BYTES) {
            // PHP would cut it short, and might reach another socket.
            $this->problem = 'the path is longer than ' . self::MAX_PATH_BYTES . ' bytes';
            return null;
        }
        $this->stream = \pfsockopen("unix://$this->path", self::PRIVATE_PORT, $code, $message, 0) ?: null;
        if ($this->stream === null) {
            $this->problem = "$message (errno $code)";
        }
        return $this->stream;
    }
}
