import os

import pytest

from harness import wait_until
from probes import SMALL_MEMORY, crash, evict_everything, figure, stored_bytes, transact


def expire_soon(client, keys):
    assert transact(client, *(("PEXPIRE", key, 1) for key in keys)) == [1] * len(keys)


def test_untouched_keys_leave_memory_and_disk(start_daemon):
    daemon = start_daemon("--compact-every", "20ms")
    keys = [f"k{i}" for i in range(1000)]
    with daemon.connect() as client:
        client.pipeline([("INCR", "total"), *(("SET", key, os.urandom(8000)) for key in keys)])
        assert client.call("HIT.COMPACT") == "OK"
        full_memory = figure(client, "used_memory")
        assert stored_bytes(daemon) > 8_000_000
        expire_soon(client, keys)
        wait_until(lambda: figure(client, "expired_keys") == len(keys))
        wait_until(lambda: figure(client, "keys_in_memory") == 1)
        assert figure(client, "used_memory") < full_memory - 7_000_000
        wait_until(lambda: stored_bytes(daemon) < 1_000_000)
        assert client.call("GET", "total") == b"1"


def test_expired_values_free_the_quota(start_daemon):
    with start_daemon("--values-quota", "1KiB").connect() as client:
        assert client.call("SET", "old", "x" * 1000) == "OK"
        assert client.call("SET", "new", "x" * 1000).startswith("OOM")
        expire_soon(client, ["old"])
        wait_until(lambda: client.call("SET", "new", "x" * 1000) == "OK")


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_restart_keeps_deadlines_and_still_reaps(daemon, end):
    with daemon.connect() as client:
        client.pipeline([("SET", "late", "x", "EX", 3600), ("SET", "kept", "x", "EX", 3600),
                         ("PERSIST", "kept"), ("SET", "soon", "x", "PX", 200)])
        deadline = client.call("PEXPIRETIME", "late")
    getattr(daemon, end)()
    daemon.start()
    wait_until(lambda: daemon.info()["db0"].startswith("keys=2,expires=1,"))
    assert daemon.call("PEXPIRETIME", "late") == deadline > 0
    assert daemon.call("TTL", "kept") == -1


def test_cold_keys_are_reaped(start_daemon):
    daemon = start_daemon(*SMALL_MEMORY)
    with daemon.connect() as client:
        client.pipeline(("SET", f"k{i}", "x", "PX", 1500) for i in range(1000))
    evict_everything(daemon)
    wait_until(lambda: "db0" not in daemon.info())
    assert figure(daemon, "expired_keys") == 1000


def test_a_counter_starts_afresh_after_its_expiry(daemon):
    assert daemon.call("INCREX", "k", "BYINT", 50, "PX", 20) == [50, 50]
    assert daemon.call("HIT.COMPACT") == "OK"
    wait_until(lambda: daemon.call("GET", "k") is None)
    assert daemon.call("INCR", "k") == 1
    crash(daemon)
    assert (daemon.call("GET", "k"), daemon.call("TTL", "k")) == (b"1", -1)


def test_a_full_quota_hurries_the_reaping_of_values_that_are_not_compacted(start_daemon):
    daemon = start_daemon("--memory", "64MiB", "--values-quota", "4MiB", "--compact-every", "1h")
    with daemon.connect() as client:
        client.pipeline(("SET", i, bytes(100_000), "PX", 300) for i in range(41))
        wait_until(lambda: client.call("SET", "late", bytes(1_000_000)) == "OK")


def test_only_floats_of_an_ordinary_length_go_on_past_the_quota(start_daemon):
    with start_daemon("--values-quota", "100").connect() as client:
        assert client.call("SET", "filler", bytes(100)) == "OK"
        assert client.call("INCRBYFLOAT", "short", "1.5") == b"1.5"
        assert client.call("INCRBYFLOAT", "long", "1e4000").startswith("OOM")
