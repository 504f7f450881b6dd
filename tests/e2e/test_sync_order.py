"""Watches the daemon's system calls, and makes some of them slow or fail."""

import re
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import PATIENCE_S, clean_environment, encode, wait_until


@contextmanager
def traced(daemon, *options):
    """Yields a function that gives the calls so far, as (name, what the descriptor is)."""
    assert daemon.call("HIT.COMPACT") == "OK"  # Lets the start's own work end.
    trace = daemon.socket.with_name("trace")
    command = ["strace", "-f", "-y", "-o", trace, "-e", "trace=write,fdatasync,sendto", *options,
               "-p", str(daemon.process.pid)]

    def calls():
        found = re.findall(r"(\w+)\(\d+<(socket:|\S+\.seg>)", trace.read_text())
        return [(name, "socket" if path == "socket:" else "log") for name, path in found]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        if "attached" not in (said := strace.stderr.readline()):
            pytest.skip(f"this user may not trace: {said}")
        try:
            yield calls
        finally:
            strace.terminate()


WRITE, SYNC, REPLY = ("write", "log"), ("fdatasync", "log"), ("sendto", "socket")


def test_the_log_is_opened_for_appending(daemon):
    daemon.call("INCR", "a")
    daemon.call("HIT.COMPACT")
    process = Path(f"/proc/{daemon.process.pid}")
    [segment] = [fd.name for fd in (process / "fd").iterdir() if fd.resolve().suffix == ".seg"]
    flags = re.search(r"flags:\s*(\d+)", (process / "fdinfo" / segment).read_text())[1]
    assert int(flags, 8) & 0o2000


def test_a_reply_follows_the_sync_and_a_settled_read_needs_none(daemon, client):
    with traced(daemon) as calls:
        for total in range(1, 21):
            assert client.call("INCR", "a") == total
        assert client.call("GET", "a") == b"20"
    assert calls() == [WRITE, SYNC, REPLY] * 20 + [REPLY]


def test_an_interval_replies_after_the_write_and_hit_sync_after_the_sync(start_daemon):
    daemon = start_daemon("--sync", "1h")
    with daemon.connect() as client, traced(daemon) as calls:
        assert client.call("INCR", "a") == 1
        assert client.call("HIT.SYNC") == "OK"
    assert calls() == [WRITE, REPLY, SYNC, REPLY]


def test_an_interval_syncs_when_idle(start_daemon):
    daemon = start_daemon("--sync", "20ms")
    with traced(daemon) as calls:
        assert daemon.call("INCR", "a") == 1
        wait_until(lambda: SYNC in calls())


def test_a_slow_sync_holds_up_only_the_replies_that_depend_on_it(daemon, client):
    client.call("INCR", "settled")
    with traced(daemon, "-e", "inject=fdatasync:delay_enter=1s") as calls:
        assert client.call("INCR", "a") == 1  # Shows the daemon that the disk is slow.
        client.send(encode("INCR", "a"))
        wait_until(lambda: calls().count(WRITE) == 2)
        with daemon.connect() as dependent:
            dependent.send(encode("GET", "a"))
            assert daemon.call("GET", "settled") == b"1"
            assert select.select([client.socket, dependent.socket], [], [], 0)[0] == []
            assert [client.read(), dependent.read()] == [2, b"2"]


def test_a_failed_sync_is_never_answered_or_retried(start_daemon):
    # It exits while it is traced, and LeakSanitizer needs ptrace for itself.
    daemon = start_daemon(env=clean_environment(ASAN_OPTIONS="detect_leaks=0"))
    assert daemon.call("INCR", "a") == 1
    failing = "inject=fdatasync:error=EIO:when=1"
    with daemon.connect() as client, traced(daemon, "-e", failing) as calls:
        client.send(encode("INCR", "a"))
        assert client.is_closed()
        assert daemon.process.wait(PATIENCE_S) == 2
    assert calls() == [WRITE, SYNC]
    assert "Input/output error" in daemon.log()
    assert daemon.start().call("GET", "a") in (b"1", b"2")
