"""A bare memcached client, and ways to put a daemon in a state and to see that it is there."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import PATIENCE_S, Connection, wait_until

SMALL_MEMORY = ("--memory", "64MiB")
# Older clients draw deprecation notices, which must stay out of a script's output.
PHP = ("php", "-d", "display_errors=stderr")


class MemcachedConnection(Connection):
    def line(self):
        line = self.reader.readline()
        assert line.endswith(b"\r\n"), "the server closed the connection"
        return line[:-2].decode()

    def ask(self, request):
        self.send(request.encode() + b"\r\n")
        return self.line()

    def store(self, verb, key, data, flags=0, expiry=0, version=""):
        self.send(f"{verb} {key} {flags} {expiry} {len(data)} {version}\r\n".encode())
        self.send(data + b"\r\n")
        return self.line()

    def item(self, key, verb="get"):
        """Returns the data, the flags and, for gets, the version; or None."""
        header = self.ask(f"{verb} {key}")
        if header == "END":
            return None
        assert header.startswith(f"VALUE {key} "), header
        flags, size, *version = map(int, header.split()[2:])
        data = self.reader.read(size + 2)[:-2]
        assert self.line() == "END"
        return data, flags, *version


def start_with_memcached(daemon):
    daemon.memcached_socket = daemon.socket.with_name("memcached.sock")
    daemon.flags += ["--memcached-socket", daemon.memcached_socket]
    return daemon.start()


def memcached_of(daemon):
    return MemcachedConnection(daemon.memcached_socket)


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, check=False,
                            **{"timeout": PATIENCE_S} | options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout


def run_php(name, socket):
    return output_of(*PHP, Path(__file__).parent / "php" / f"{name}.php", socket).decode()


def figure(source, name):
    return int(source.info()[name])


def crash(daemon):
    daemon.kill()
    daemon.start()


def transact(client, *commands):
    return client.pipeline([("MULTI",), *commands, ("EXEC",)])[-1]


def stored_bytes(daemon):
    total = 0
    for path in daemon.data_dir.glob("*/*"):
        with suppress(FileNotFoundError):  # A compaction removed it.
            total += path.stat().st_size
    return total


def evict_everything(daemon):
    """Pushes ballast through database 15 until each key so far has left SMALL_MEMORY."""
    ballast = os.urandom(500_000)
    with daemon.connect() as client:
        wait_until(lambda: not figure(client, "warming_up"))
        assert client.pipeline([("HIT.COMPACT",), ("SELECT", 15)]) == ["OK"] * 2
        for i in range(120):
            assert client.call("SET", i, ballast) == "OK"


@contextmanager
def on_cold_keys(daemon):
    evict_everything(daemon)
    before = figure(daemon, "cold_reads")
    yield
    assert figure(daemon, "cold_reads") > before, "the keys were still in memory"
