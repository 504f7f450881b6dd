from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from harness import wait_until
from probes import SMALL_MEMORY, crash, evict_everything, on_cold_keys, transact


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(*SMALL_MEMORY)


def test_cold_keys_of_several_databases(daemon, client):
    keys = [f"k{i}" for i in range(2000)]
    client.pipeline([("SELECT", 1), ("SET", "k0", 70), ("SELECT", 0),
                     *(("SET", key, 7) for key in keys)])
    with on_cold_keys(daemon):
        replies = transact(client, *(("INCR", key) for key in keys), ("SELECT", 1), ("INCR", "k0"))
    assert replies == [8] * len(keys) + ["OK", 71]
    assert client.call("GET", "k0") == b"71"


def test_a_select_that_did_not_run_changes_nothing(client):
    client.pipeline([("SET", "k", 5), ("MULTI",), ("SELECT", 1), ("DISCARD",)])
    error, total = transact(client, ("SELECT", 16), ("INCR", "k"))
    assert error.startswith("ERR") and total == 6


def test_a_crash_keeps_all_of_it_or_none(start_daemon):
    daemon = start_daemon("--compact-every", "20ms")
    # Larger than a frame, so that one cut by size would show.
    commands = [("INCR", "first"), *(("SET", f"k{i}", "x" * 300_000) for i in range(5)),
                ("INCR", "last")]

    def write_until_killed():
        acknowledged = 0
        with suppress(OSError), daemon.connect() as client:
            while True:
                acknowledged = transact(client, *commands)[0]
        return acknowledged

    for _ in range(3):
        goal = int(daemon.call("GET", "first") or 0) + 2
        with ThreadPoolExecutor(2) as pool:
            writers = [pool.submit(write_until_killed) for _ in range(2)]
            try:
                wait_until(lambda: int(daemon.call("GET", "first") or 0) >= goal)
            finally:
                daemon.kill()
        first, last = daemon.start().call("MGET", "first", "last")
        assert int(first) == int(last) >= max(goal, *(writer.result() for writer in writers))


@pytest.mark.parametrize("command", [("SET", "k", "x" * 1_000_000), ("DEL", *range(15_000))],
                         ids=["bytes", "arguments"])
def test_one_that_is_too_large_is_dropped_whole(client, command):
    replies = client.pipeline([("MULTI",), ("INCR", "n"), *[command] * 5, ("EXEC",)])
    assert "a transaction is over the limit" in replies[-2]
    assert replies[-1].startswith("EXECABORT")
    assert transact(client, ("INCR", "n")) == [1]


def test_a_wide_query_inside_is_refused(client):
    for query in [("SCAN", 0), ("KEYS", "*"), ("DBSIZE",)]:
        replies = client.pipeline([("MULTI",), ("INCR", "n"), query, ("EXEC",)])
        assert "not allowed inside a transaction" in replies[2]
        assert replies[3].startswith("EXECABORT")


def test_one_that_was_never_executed_leaves_nothing(daemon, client):
    assert client.pipeline([("MULTI",), ("INCR", "n")]) == ["OK", "QUEUED"]
    crash(daemon)
    assert daemon.call("GET", "n") is None


def test_watch_sees_changes_and_not_eviction(daemon):
    assert daemon.call("MSET", "calm", 1, "changed", 1) == "OK"
    with daemon.connect() as calm, daemon.connect() as changed, daemon.connect() as passing:
        for client, key in [(calm, "calm"), (changed, "changed"), (passing, "passing")]:
            assert client.call("WATCH", key) == "OK"
        assert daemon.call("MSET", "changed", 1, "passing", 1) == "OK"
        assert daemon.call("DEL", "passing") == 1
        with on_cold_keys(daemon):
            assert transact(calm, ("INCR", "calm")) == [2]
        assert transact(changed, ("INCR", "changed")) is None
        assert transact(passing, ("INCR", "passing")) is None


def test_watch_sees_the_flush_of_a_cold_key(daemon, client):
    client.pipeline([("SELECT", 1), ("SET", "k", 1), ("WATCH", "k")])
    evict_everything(daemon)
    with daemon.connect() as other:
        assert other.pipeline([("SELECT", 1), ("FLUSHDB",)]) == ["OK"] * 2
    assert transact(client, ("INCR", "k")) is None
