"""What the tests of hit import and hit export share."""

import socket
import threading

from harness import PATIENCE_S, Connection, encode
from test_hit_cli import Hit, run


class Mover(Hit):
    def __init__(self, daemon):
        super().__init__(daemon.socket)
        self.daemon = daemon

    def succeeding(self, *args, **options):
        """Unlike a plain call, allows remarks on stderr."""
        done = run(*self.flags, *map(str, args), **options)
        assert done.returncode == 0, done.stderr
        return done

    def takes(self, data, *flags):
        """Returns the remarks."""
        return self.succeeding("import", "-", *flags, stdin=data).stderr.decode()

    def refuses(self, data, *flags):
        before = self.contents()
        message = self.failing("import", "-", *flags, stdin=data).stderr.decode()
        assert self.contents() == before and "Nothing was imported" in message
        return message

    def rows(self, *flags):
        with self.daemon.connect() as connection:
            connection.call("HIT.EXPORT", "", *flags)
            return [row for page in iter(lambda: connection.call("HIT.NEXT"), []) for row in page]

    def contents(self):
        return {row[0]: row[1] for row in self.rows()}


class Relay:
    """Stands before a daemon for one client, and hangs up at the `nth` request of one command:
    before the daemon has it, or after."""

    def __init__(self, daemon, command, nth, delivers):
        self.socket = daemon.socket.with_name("relay.sock")
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.settimeout(PATIENCE_S)
        self.listener.bind(str(self.socket))
        self.listener.listen()
        self.thread = threading.Thread(target=self.serve, args=(daemon, command, nth, delivers))

    def __enter__(self):
        self.thread.start()
        return Hit(self.socket)

    def __exit__(self, *_):
        self.thread.join()
        self.socket.unlink()

    def serve(self, daemon, command, nth, delivers):
        with self.listener:
            accepted = self.listener.accept()[0]
        with Accepted(accepted) as client, daemon.connect() as server:
            while True:
                request = client.read()
                nth -= request[0] == command
                reply = server.call(*request) if nth > 0 or delivers else None
                if nth == 0:
                    return
                client.send(encode_reply(reply))


class Accepted(Connection):
    def __init__(self, accepted):
        self.socket = accepted
        self.reader = accepted.makefile("rb")


def encode_reply(reply):
    if reply is None:
        return b"$-1\r\n"
    if isinstance(reply, int):
        return b":%d\r\n" % reply
    if isinstance(reply, list):
        return b"*%d\r\n" % len(reply) + b"".join(map(encode_reply, reply))
    return encode(reply)[4:] if isinstance(reply, bytes) else f"+{reply}\r\n".encode()


def table(counts):
    return b"".join(b"%s,%d\n" % row for row in counts.items())
