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
    private const SYSTEM_SOCKET = '/run/hitd/hitd.sock';
    private const EAGAIN = 11;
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
    /** Where a search has found a daemon. It stays, since another would count a retry again. */
    private ?string $foundPath = null;
    /** @var list<string> Where the last search looked. */
    private array $searched = [];

    /** With no path, it takes the user's socket, or else the system's. */
    public function __construct(public readonly ?string $path)
    {
    }

    /** Where it connects, for a message. */
    public function place(): string
    {
        return $this->path ?? $this->foundPath ?? implode(' or ', $this->searched);
    }

    /**
     * Writes a request that has no reply. False means that the daemon will never run it.
     *
     * @param int $spareBytes The request does its job even without this much of its end.
     */
    public function send(string $request, float $timeoutSeconds, int $spareBytes): bool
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
                if ($isFull || $written >= $length - $spareBytes) {
                    break;
                }
            }
        } catch (\Error) {
            // A signal handler or destructor has used the client meanwhile, and closed this stream.
            return $written >= $length - $spareBytes;
        } finally {
            \restore_error_handler();
        }
        return $written >= $length - $spareBytes;
    }

    /**
     * Returns a stream whose timeout is 0. The caller must close it, or release it with that timeout.
     *
     * @return resource|null
     */
    public function take()
    {
        if (!\is_resource($this->stream) && !($this->path === null ? $this->search() : $this->open($this->path))) {
            return null;
        }
        $stream = $this->stream;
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

    private function open(string $path, ?int &$errno = null): bool
    {
        if (\strlen($path) > self::MAX_PATH_BYTES) {
            // PHP would cut it short, and might reach another socket.
            $this->problem = 'the path is longer than ' . self::MAX_PATH_BYTES . ' bytes';
            return false;
        }
        $this->stream = \pfsockopen("unix://$path", self::PRIVATE_PORT, $errno, $message, 0) ?: null;
        if ($this->stream === null) {
            $this->problem = "$message (errno $errno)";
        }
        return $this->stream !== null;
    }

    /** Opens the first of the default sockets that a daemon listens on. */
    private function search(): bool
    {
        if ($this->foundPath !== null) {
            return $this->open($this->foundPath);
        }
        $this->searched = [...self::userSockets(), self::SYSTEM_SOCKET];
        $errno = null;
        foreach ($this->searched as $path) {
            // Each request searches anew, and a look costs much less than a connect that fails.
            if ($path !== self::SYSTEM_SOCKET && !\file_exists($path)) {
                continue;
            }
            $isOpen = $this->open($path, $errno);
            // A daemon with a full backlog is only busy. Going on would count into another one's data.
            if ($isOpen || $errno === self::EAGAIN) {
                $this->foundPath = $path;
                return $isOpen;
            }
        }
        return false;
    }

    /**
     * The same paths, in the same order, as client/location gives the other clients.
     *
     * @return list<string>
     */
    private static function userSockets(): array
    {
        $home = self::folderIn('HOME');
        $state = self::folderIn('XDG_STATE_HOME') ?? ($home === null ? null : "$home/.local/state");
        $inState = $state === null ? [] : ["$state/hitd/hitd.sock"];
        $runtime = self::folderIn('XDG_RUNTIME_DIR');
        if ($runtime !== null) {
            return ["$runtime/hitd.sock", ...$inState];
        }
        // Only an extension has geteuid().
        $userId = \fileowner('/proc/self');
        return $userId === false ? $inState : [...$inState, "/run/user/$userId/hitd.sock"];
    }

    /** The XDG specification says to ignore a relative path. */
    private static function folderIn(string $variable): ?string
    {
        $folder = (string) \getenv($variable);
        return \str_starts_with($folder, '/') ? $folder : null;
    }
}
