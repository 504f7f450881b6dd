<?php

declare(strict_types=1);

namespace Hitd;

/**
 * Runs commands that have a reply, and tries again while the timeout lasts.
 *
 * @internal
 */
final class Caller
{
    /**
     * After a call has used up its timeout, the next ones fail at once for as long again. That
     * spares a page a timeout for each.
     *
     * @var array<string, array{until: Deadline, isStuck: bool}> by the socket's path, or '' for the default
     */
    private static array $outages = [];

    /** $before and $after are one-way requests to put around each command. */
    public function __construct(
        private readonly Socket $socket,
        private readonly float $timeoutSeconds,
        private readonly string $before,
        private readonly string $after,
    ) {
    }

    /**
     * Runs a command that does no harm when it runs twice.
     *
     * @param list<string|int> $command
     * @throws Failure
     */
    public function repeatable(array $command): mixed
    {
        return $this->call(static fn (): array => $command, isChange: false);
    }

    /**
     * Runs a write command at most once.
     *
     * @param list<string|int> $command
     * @throws Failure
     */
    public function once(array $command, ?string $eventId = null): mixed
    {
        if ($eventId === '') {
            // Most likely a missing field. All such events would pass for one, and not be counted.
            throw new \ValueError('an event id must not be empty; pass null if the event has none');
        }
        if ($eventId !== null) {
            return $this->call(static fn (): array => ['HIT.ONCE', $eventId, 1, ...$command], isChange: true);
        }
        try {
            return $this->call(
                static fn ($stream): array => ['HIT.ONCE', self::writerOf($stream), hrtime(true), ...$command],
                isChange: true,
            );
        } catch (Refused $refusal) {
            // The name was in use before a reboot, which set the clock back. A new socket has another.
            return $refusal->kind() === 'STALE' ? $this->once($command) : throw $refusal;
        }
    }

    /**
     * hitd remembers each writer for a day, so a name must outlast the request. A socket's inode
     * does, and no other socket on the host has it, not even in another container. With the
     * monotonic clock as the sequence, nothing has to be stored.
     *
     * @param resource $stream
     */
    private static function writerOf($stream): string
    {
        return 'php:' . getmypid() . ':' . fstat($stream)['ino'];
    }

    /** @param \Closure(resource): list<string|int> $commandFor Every try sends what it first returned. */
    private function call(\Closure $commandFor, bool $isChange): mixed
    {
        $path = $this->socket->path ?? '';
        $outage = self::$outages[$path] ?? null;
        $inOutage = $outage !== null && !$outage['until']->hasPassed();
        if ($inOutage && $outage['isStuck']) {
            throw $this->unavailable('it did not reply to an earlier call', false);
        }
        $deadline = new Deadline($this->timeoutSeconds);
        $request = null;
        $wasSent = false;
        do {
            $isRetry = $wasSent;
            set_error_handler(static fn (): bool => true);
            try {
                $stream = $this->socket->take();
                if ($stream === null) {
                    $problem = $this->socket->problem;
                    continue;
                }
                $request ??= $this->before . Resp::encode($commandFor($stream)) . $this->after;
                $reply = $this->exchange($stream, $request, $deadline, $wasSent);
            } catch (Unavailable | \TypeError $error) {
                // A TypeError says that a signal handler or destructor has closed the stream.
                $problem = $error->getMessage();
                continue;
            } finally {
                restore_error_handler();
            }
            unset(self::$outages[$path]);
            if ($reply instanceof Refused) {
                // An error, such as from a disk that cannot be read, says nothing about an earlier try.
                throw $isChange && $isRetry ? $this->unavailable($reply->getMessage(), true) : $reply;
            }
            return $reply;
        } while (($stream !== null || !$inOutage) && $deadline->pause());

        if ($deadline->hasPassed()) {
            self::$outages[$path] = ['until' => new Deadline($this->timeoutSeconds), 'isStuck' => $stream !== null];
        }
        throw $this->unavailable($problem, $isChange && $wasSent);
    }

    /**
     * Leaves the stream marked busy, and so to be replaced, unless it is fit for another request.
     *
     * @param resource $stream
     */
    private function exchange($stream, string $request, Deadline $deadline, bool &$wasSent): mixed
    {
        $sentBefore = $wasSent;
        $wasSent = true;
        $written = $this->socket->write($stream, $request, $deadline);
        if ($written === 0) {
            $wasSent = $sentBefore;
            fclose($stream);
            throw new Unavailable('it takes no requests');
        }
        // Even after a short write: hitd refuses a request that is too large at its first bytes.
        $reply = Resp::read($stream, $deadline);
        if ($reply instanceof Refused && str_starts_with($reply->getMessage(), 'ERR max number of clients')) {
            $wasSent = $sentBefore;
            throw new Unavailable($reply->getMessage());
        }
        // hitd may hang up after an ERR, and a hit written just before that would be lost.
        $spoilsStream = $reply instanceof Refused && in_array($reply->kind(), ['ERR', 'STALE'], true);
        if ($written === strlen($request) && !$spoilsStream) {
            stream_set_timeout($stream, 0);
            $this->socket->release($stream);
        }
        return $reply;
    }

    private function unavailable(string $problem, bool $mayHaveRun): Unavailable
    {
        $advice = $mayHaveRun ? 'the change may or may not be made' : 'check that it runs and this user may connect';
        return new Unavailable("no answer from hitd at {$this->socket->place()}: $problem; $advice", $mayHaveRun);
    }
}
