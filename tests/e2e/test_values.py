"""Values of any size, their quota, and flushing."""

import os
import random
import re
from pathlib import Path

import pytest

from harness import clean_environment, wait_until
from probes import SMALL_MEMORY, crash, figure, on_cold_keys, stored_bytes

MIB = 1 << 20


def test_past_the_quota_only_storing_more_is_refused(start_daemon):
    daemon = start_daemon("--values-quota", "1KiB")
    assert daemon.call("SET", "full", "x" * 1024) == "OK"
    crash(daemon)
    with daemon.connect() as client:
        for command in ["SET a x", "SETNX a x", "SETEX a 9 x", "MSET n 1 a x", "MSETNX n 1 a x",
                        "GETSET a x", "APPEND full x", "HIT.ONCE w 1 SET a x"]:
            reply = client.call(*command.split())
            assert reply.startswith("OOM") and "--values-quota" in reply, command
        assert client.call("KEYS", "*") == [b"full"]
        assert client.pipeline([
            ("SET", "n", 5), ("INCR", "n"), ("INCREX", "capped", "UBOUND", 1, "EX", 3600),
            ("HIT.LIMIT", "limit", 2, "1h"), ("HIT.ONCE", "w", 1, "INCR", "n"),
            ("SET", "full", "y" * 1023), ("SET", "a", "x"),
        ]) == ["OK", 6, [1, 1], [1, 1, 0], 7, "OK", "OK"]
        assert client.call("SELECT", 1) == "OK"
        assert client.call("SET", "a", "x").startswith("OOM")


def test_a_lowered_quota_loses_nothing_and_lets_values_shrink(daemon):
    assert daemon.call("SET", "k", "x" * 5000) == "OK"
    daemon.flags = ["--values-quota", "1KiB"]
    crash(daemon)
    assert daemon.call("GETSET", "k", "x" * 4000) == b"x" * 5000
    assert daemon.call("APPEND", "k", "x").startswith("OOM")


def test_append_logs_only_what_it_adds(start_daemon):
    daemon = start_daemon(*SMALL_MEMORY)
    value = os.urandom(100_000)
    assert daemon.call("SET", "k", value) == "OK"
    assert daemon.call("HIT.COMPACT") == "OK"
    assert daemon.call("APPEND", "k", "one") == 100_003
    assert 0 < figure(daemon, "log_bytes") < 200
    crash(daemon)
    with on_cold_keys(daemon):
        assert daemon.call("APPEND", "k", "two") == 100_006
    crash(daemon)
    assert daemon.call("GET", "k") == value + b"onetwo"


def test_the_largest_value(daemon):
    value = os.urandom(16 * MIB)
    assert daemon.call("SET", "k", value) == "OK"
    assert "over the limit" in daemon.call("APPEND", "k", "x")
    crash(daemon)
    assert daemon.call("HIT.COMPACT") == "OK"
    crash(daemon)
    assert daemon.call("GET", "k") == value


@pytest.mark.skipif(bool(os.environ.get("HITD_SANITIZE")), reason="sanitizers take memory too")
@pytest.mark.parametrize("size_bytes", [4000, 1_000_000])
def test_more_values_than_memory(start_daemon, size_bytes):
    daemon = start_daemon(*SMALL_MEMORY)
    noise = os.urandom(size_bytes - 8)
    keys = [b"%08d" % i for i in range(130_000_000 // size_bytes)]
    random.Random(1).shuffle(keys)
    per_batch = 1_000_000 // size_bytes
    batches = [keys[i:i + per_batch] for i in range(0, len(keys), per_batch)]
    with daemon.connect() as client:
        for batch in batches:
            assert set(client.pipeline(("SET", key, key + noise) for key in batch)) == {"OK"}
        for batch in batches:
            assert client.call("MGET", *batch) == [key + noise for key in batch]
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) <= 64 * 1024 * 1.25


def test_database_0_is_not_flushed_without_the_flag(client):
    client.pipeline([("INCR", "total"), ("SELECT", 1), ("SET", "cached", "x")])
    assert "--allow-flush" in client.call("FLUSHALL")
    assert client.pipeline([("DBSIZE",), ("FLUSHDB",), ("DBSIZE",)]) == [1, "OK", 0]
    assert client.call("SELECT", 0) == "OK"
    assert "--allow-flush" in client.call("FLUSHDB", "ASYNC")
    assert "--allow-flush" in client.call("HIT.ONCE", "w", 1, "FLUSHDB")
    assert client.call("GET", "total") == b"1"


@pytest.mark.parametrize("flags, variables, line, allowed", [
    (["--allow-flush"], {}, "", True),
    ([], {"HITD_ALLOW_FLUSH": "1"}, "", True),
    ([], {}, "allow-flush = true", True),
    ([], {}, "allow-flush", True),
    ([], {}, "allow-flush = false", False),
    ([], {"HITD_ALLOW_FLUSH": "0"}, "allow-flush = true", False)])
def test_each_way_to_allow_it(start_daemon, scratch, flags, variables, line, allowed):
    config = scratch / "hitd.conf"
    config.write_text(line + "\n")
    daemon = start_daemon("--config", config, *flags, env=clean_environment(**variables))
    assert daemon.call("INCR", "total") == 1
    assert (daemon.call("FLUSHALL") == "OK") == allowed
    assert daemon.call("EXISTS", "total") == (not allowed)


def test_a_flush_survives_a_crash_and_frees_the_disk(start_daemon):
    daemon = start_daemon("--allow-flush")
    with daemon.connect() as client:
        client.pipeline([*(("SET", f"k{i}", os.urandom(8000)) for i in range(1000)),
                         ("SELECT", 1), ("INCR", "other"), ("SELECT", 0), ("HIT.COMPACT",)])
        assert stored_bytes(daemon) > 8_000_000
        assert client.pipeline([("INCR", "before"), ("FLUSHDB",), ("INCR", "k1")]) == [1, "OK", 1]
    crash(daemon)
    with daemon.connect() as client:
        assert client.call("MGET", "k0", "k1", "before") == [None, b"1", None]
        assert figure(client, "value_bytes") == 0
        assert client.call("HIT.COMPACT") == "OK"
        wait_until(lambda: stored_bytes(daemon) < 1_000_000)
        assert client.pipeline([("KEYS", "*"), ("SELECT", 1), ("GET", "other")]) == [
            [b"k1"], "OK", b"1"]


def test_a_flush_takes_cold_keys_and_leaves_what_hit_once_remembers(start_daemon):
    daemon = start_daemon("--allow-flush", *SMALL_MEMORY)
    order = ("HIT.ONCE", "order:1", 1, "INCRBY", "revenue", 250)
    assert daemon.call(*order) == 250
    with on_cold_keys(daemon):
        assert daemon.call("FLUSHALL") == "OK"
        assert (daemon.call(*order), daemon.call("GET", "revenue")) == (250, None)
    crash(daemon)
    assert (daemon.call(*order), daemon.call("GET", "revenue")) == (250, None)
