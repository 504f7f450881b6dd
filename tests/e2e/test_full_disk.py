"""A really full file system: a small tmpfs, mounted in a namespace of the test's own."""

import errno
import itertools
import os
import subprocess
from pathlib import Path

import pytest

from harness import Error, run, wait_until
from probes import memcached_of, run_php, start_with_memcached, transact


class Disk:
    def __init__(self, root):
        self.root = root

    def fill(self, leave_bytes=0):
        with open(self.root / "filler", "ab", buffering=0) as filler:
            with pytest.raises(OSError) as full:
                while True:
                    filler.write(bytes(1 << 16))
            assert full.value.errno == errno.ENOSPC
            filler.truncate(max(filler.tell() - leave_bytes, 0))

    def free(self):
        (self.root / "filler").unlink()


@pytest.fixture
def disk(scratch):
    mount_point = scratch / "disk"
    mount_point.mkdir()
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = 'mount -t tmpfs -o size=16m tmpfs "$0" && echo mounted && read -r _'
    with subprocess.Popen(["unshare", "--mount", *as_root, "sh", "-c", script, mount_point],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout.readline() != b"mounted\n":
            pytest.skip("this user may not mount a tmpfs")
        yield Disk(Path(f"/proc/{holder.pid}/root{mount_point}"))


@pytest.fixture
def daemon(disk, make_daemon):
    daemon = make_daemon("--compact-every", "50ms")
    daemon.data_dir = disk.root / "data"
    return daemon


def count_until_refused(client, keys):
    """Returns the keys that were counted, and the refusal."""
    counted = []
    while True:
        batch = list(itertools.islice(keys, 200))
        replies = client.pipeline(("INCR", key) for key in batch)
        counted += [key for key, reply in zip(batch, replies) if not isinstance(reply, Error)]
        if refusals := [reply for reply in replies if isinstance(reply, Error)]:
            return counted, refusals[0]


def new_keys():
    return (b"%08d" % i + os.urandom(200) for i in itertools.count())


def resumes(daemon):
    wait_until(lambda: not isinstance(daemon.call("INCR", "resumed"), Error))
    wait_until(lambda: daemon.call("HIT.COMPACT") == "OK")
    return daemon.call("GET", "resumed") == b"1"


@pytest.mark.parametrize("leave_bytes", [0, 4096, 8192, 16384, 24576, 65536, 1 << 20])
def test_something_else_fills_the_disk(disk, daemon, leave_bytes):
    with daemon.start().connect() as client:
        assert client.call("HIT.ONCE", "w", 1, "INCRBY", "old", 7) == 7
        disk.fill(leave_bytes)
        counted, refusal = count_until_refused(client, new_keys())
        assert refusal.startswith("MISCONF") and "No space left" in refusal
        assert client.call("INCR", "old").startswith("MISCONF")
        assert client.call("HIT.ONCE", "w", 1, "INCRBY", "old", 7) == 7
        assert client.totals(["old", *counted]) == [7] + [1] * len(counted)
        assert client.info()["writes_refused"] == "1"
    disk.free()
    assert resumes(daemon)
    daemon.kill()
    with daemon.start().connect() as client:
        assert client.totals(["old", *counted]) == [7] + [1] * len(counted)
        assert client.info()["db0"].startswith(f"keys={len(counted) + 2},")
    daemon.stop()


def test_looking_goes_on_and_every_kind_of_write_is_refused_whole(disk, daemon):
    daemon.flags = []
    with start_with_memcached(daemon).connect() as client, memcached_of(daemon) as cache:
        assert client.pipeline([("SET", "k:old", 7), ("HIT.COMPACT",), ("INCR", "k:new"),
                                ("HIT.LIMIT", "limit", 5, "1h")]) == ["OK", "OK", 1, [1, 4, 0]]
        versioned = cache.item("k:old", "gets")
        disk.fill()
        count_until_refused(client, new_keys())

        assert transact(client, ("GET", "k:old"), ("INCR", "k:new")).startswith("MISCONF")
        assert client.call("HIT.LIMIT", "limit", 5, "1h").startswith("MISCONF")
        assert run_php("incr_or_catch", daemon.socket).startswith("thrown: MISCONF")
        for reply in [cache.store("set", "k:new", b"get k:old"), cache.ask("incr k:new 1"),
                      cache.ask("delete k:old"), cache.ask("gat 1 k:old")]:
            assert reply.startswith("SERVER_ERROR") and "No space left" in reply

        assert client.call("SCAN", 0, "MATCH", "k:*") == [b"0", [b"k:new", b"k:old"]]
        assert client.call("HIT.LIMIT", "limit", 5, "1h", "PEEK") == [1, 4, 0]
        assert transact(client, ("GET", "k:new"), ("TTL", "k:old")) == [b"1", -1]
        assert cache.item("k:old", "gets") == versioned
        unversioned = cache.item("k:new", "gets")
        assert unversioned[0] == b"1"
        disk.free()
        assert resumes(daemon)
        assert client.call("INCR", "k:new") == 2
        assert cache.store("cas", "k:new", b"0", version=unversioned[2]) == "EXISTS"
    daemon.stop()


def test_its_own_data_fills_the_disk(daemon):
    with daemon.start().connect() as client:
        counted, refusal = count_until_refused(client, new_keys())
        assert "No space left" in refusal
        assert len(counted) > 20_000
    daemon.kill()
    with daemon.start().connect() as client:
        assert client.totals(counted) == [1] * len(counted)
    daemon.stop()


def test_a_log_far_longer_than_the_disk_is_never_refused(daemon):
    daemon.flags = []
    keys = list(itertools.islice(new_keys(), 1000))
    with daemon.start().connect() as client:
        for total in range(1, 151):
            assert client.pipeline(("INCR", key) for key in keys) == [total] * len(keys)
    daemon.stop()


@pytest.mark.parametrize("end", ["kill", "stop"])
@pytest.mark.parametrize("leave_bytes", [0, 8192, 16384])
def test_it_starts_on_a_full_disk(disk, daemon, end, leave_bytes):
    daemon.flags = []
    assert daemon.start().call("INCRBY", "old", 7) == 7
    getattr(daemon, end)()
    disk.fill(leave_bytes)
    daemon.start()
    assert daemon.call("GET", "old") == b"7"
    assert "No space left" in daemon.call("INCR", "old")
    disk.free()
    assert resumes(daemon)
    assert daemon.call("GET", "old") == b"7"
    daemon.stop()


def test_it_stops_on_a_full_disk_and_hit_compact_says_why_it_cannot(disk, daemon):
    daemon.flags = []
    assert daemon.start().call("INCRBY", "old", 7) == 7
    assert daemon.call("HIT.COMPACT") == "OK"
    assert daemon.call("INCR", "old") == 8
    disk.fill()
    daemon.stop()
    result = run("hit-compact", "--data-dir", daemon.data_dir)
    assert result.returncode == 2 and "No space left" in result.stderr
    disk.free()
    assert daemon.start().call("GET", "old") == b"8"
    daemon.stop()


@pytest.mark.parametrize("leave_bytes", [0, 4096, 8192, 12288, 16384, 20480])
def test_a_first_start_without_room_says_so_and_can_be_repeated(disk, daemon, leave_bytes):
    disk.fill(leave_bytes)
    assert "No space left" in daemon.refuses_to_start()
    disk.free()
    assert daemon.start().call("INCR", "a") == 1
    daemon.stop()
