import random
import signal
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import encode, wait_until

MIB = 1 << 20


def test_a_key_over_the_limit_fails_alone(client):
    assert client.pipeline([("HIT.ADD", "a", 1, "k" * 16385, 1), ("INCR", "a")]) == [
        "ERR a key is over the limit of 16384 bytes", 1]


@pytest.mark.parametrize("request_start, cause", [
    (b"*2\r\n$4\r\nECHO\r\n$16777217\r\n", "a value is over the limit of 16777216 bytes"),
    (b"*1048577\r\n", "a request is over the limit of 1048576 arguments"),
    (b"*5\r\n" + encode(*[bytes(16 * MIB)] * 3)[4:] + b"$16777216\r\n",
     "a request is over the limit of 67108864 bytes"),
    (b"x" * 65537, "an inline request is over the limit of 65536 bytes"),
    (b"*99999999999999999999999", "invalid multibulk length"),
    (b"*1\r\n$-5\r\n", "invalid bulk length"),
    (b"*1\r\n:5\r\n", "expected '$', got ':'"),
    (b"*1\r\n$2\r\nPING\r\n", "longer than its stated length"),
    (b"INCR \"open\n", "unbalanced quotes"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_broken_request_is_named_at_once(daemon, client, request_start, cause):
    client.send(b"INCR before\n" + request_start)
    assert client.read() == 1
    assert cause in client.read()
    assert client.is_closed()
    assert daemon.call("GET", "before") == b"1"


def test_the_largest_value_passes(client):
    assert client.call("ECHO", bytes(16 * MIB)) == bytes(16 * MIB)


def test_the_limits_shrink_with_the_memory(start_daemon):
    with start_daemon("--memory", "64MiB").connect() as client:
        client.send(b"*2\r\n$4\r\nECHO\r\n$%d\r\n" % (MIB + 1))
        assert f"over the limit of {MIB} bytes" in client.read()


def test_an_announced_length_takes_no_memory(daemon):
    with ExitStack() as stack:
        for _ in range(100):
            client = stack.enter_context(daemon.connect())
            client.send(b"PING\n*1048576\r\n$16777216\r\n")
            assert client.read() == "PONG"
        assert int(daemon.info()["client_buffer_bytes"]) < MIB


def test_a_byte_at_a_time(daemon, client):
    with daemon.connect() as other:
        for byte in encode("HIT.ADD", "slow", 5, b"\r\n", 6) + b"INCR slow\r\n":
            client.send(bytes([byte]))
            assert other.call("PING") == "PONG"
    assert [client.read(), client.read()] == ["OK", 6]


def test_garbage_and_half_requests_harm_nobody(daemon, client):
    dice = random.Random(3)
    whole = encode("HIT.ADD", "half", 1, "half", 1)
    for i in range(200):
        with daemon.connect() as bad:
            bad.send(dice.randbytes(300) if i % 2 else whole[:i // 2 % len(whole)])
        assert client.call("INCR", "good") == i + 1
    wait_until(lambda: client.info()["connected_clients"] == "1")
    assert client.call("GET", "half") is None


def test_a_million_commands_before_the_first_read(start_daemon):
    count = 1_000_000
    with start_daemon("--memory", "64MiB").connect() as client:
        client.send(encode("INCR", "k") * count)
        expected = b"".join(b":%d\r\n" % total for total in range(1, count + 1))
        assert client.reader.read(len(expected)) == expected


def test_a_broken_request_amid_a_long_pipeline(client):
    client.send(b"INCR k\n" * 100_000 + b"INCR it's\n" + b"INCR k\n" * 100_000)
    assert [client.read() for _ in range(100_000)][-1] == 100_000
    assert "unbalanced quotes" in client.read()


def test_a_pipeline_for_far_more_than_the_buffers_hold(start_daemon):
    daemon = start_daemon("--memory", "64MiB")
    value = bytes(5000)
    with daemon.connect() as client:
        client.call("SET", "v", value)
        client.send((encode("GET", "v") + encode("INCR", "k")) * 20_000)
        for total in range(1, 20_001):
            assert [client.read(), client.read()] == [value, total]
        assert "replies are over the limit" in client.call("MGET", *["v"] * 5000)


def test_one_way_clients_are_counted_at_the_cap(start_daemon):
    daemon = start_daemon("--max-connections", 2)
    with daemon.connect() as staying:
        for _ in range(1000):
            with daemon.connect() as client:
                client.send(b"INCR k\n")
        wait_until(lambda: staying.call("GET", "k") == b"1000")
        with daemon.connect() as last:
            assert last.call("PING") == "PONG"
            with daemon.connect() as client:
                client.send(b"INCR k\n")
            wait_until(lambda: staying.call("GET", "k") == b"1001")


@pytest.mark.parametrize("start, line", [
    (b"", b"INCR k\n"),
    (b"", b"INCRBYFLOAT k 1\n"),
    (b"SET v " + b"v" * 1000 + b"\n" + b"GET v\n" * 1000, b"INCR k\n"),
], ids=["integer replies", "string replies", "behind large replies"])
def test_one_that_never_reads_is_cut_off_and_still_counted(start_daemon, start, line):
    daemon = start_daemon("--memory", "64MiB")
    with daemon.connect() as deaf, daemon.connect() as other:
        deaf.send(start)
        written = 0
        with pytest.raises((BrokenPipeError, ConnectionResetError)):
            while True:
                written += deaf.socket.send(line[written % len(line):] + line * 5000)
                assert int(other.info()["client_buffer_bytes"]) <= 13 * MIB
        wait_until(lambda: other.info()["connected_clients"] == "1")
        assert other.call("GET", "k") == b"%d" % (written // len(line))
    assert "disconnected a client" in daemon.log() and "over the" in daemon.log()


def test_a_transaction_with_endless_replies_runs_but_is_not_answered(start_daemon):
    daemon = start_daemon("--memory", "64MiB")
    with daemon.connect() as client:
        client.pipeline([("MULTI",), *[("COMMAND",)] * 5000, ("INCR", "k")])
        client.send(encode("EXEC"))
        assert client.is_closed()
    assert daemon.call("GET", "k") == b"1"


def test_a_transaction_reserves_no_more_disk_than_it_needs(daemon, client):
    client.pipeline([("MULTI",), *[("SET", i, "v") for i in range(5000)], ("EXEC",)])
    assert sum(segment.stat().st_blocks * 512 for segment in daemon.segments()) < 4 * MIB


def test_unfinished_requests_cannot_fill_the_memory(start_daemon):
    daemon = start_daemon("--memory", "64MiB")
    unfinished = encode("DEL", *[bytes(10_000)] * 300)[:-1]
    with ExitStack() as stack:
        hogs = [stack.enter_context(daemon.connect()) for _ in range(5)]
        for hog in hogs:
            try:
                hog.send(unfinished)
            except (BrokenPipeError, ConnectionResetError):
                pass
        wait_until(lambda: daemon.info()["evicted_clients"] != "0")
        assert daemon.call("INCR", "a") == 1


def test_a_burst_of_connections_waits_in_the_backlog(daemon):
    backlog = int(Path("/proc/sys/net/core/somaxconn").read_text())
    count = min(backlog, 2000)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        for _ in range(count):
            # As PHP connects: a full backlog is an error at once.
            with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as client:
                client.connect(str(daemon.socket))
                client.send(b"INCR k\n")
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    wait_until(lambda: daemon.call("GET", "k") == b"%d" % count)


def test_the_cap_on_connections(start_daemon):
    daemon = start_daemon("--max-connections", 2)
    with daemon.connect() as first, daemon.connect() as second, daemon.connect() as third:
        assert third.read().startswith("ERR max number of clients reached (2,")
        assert second.call("QUIT") == "OK" and second.is_closed()
        assert [first.call("INCR", "a"), daemon.call("INCR", "a")] == [1, 2]


def test_the_cap_leaves_descriptors_for_the_store(start_daemon):
    daemon = start_daemon(prefix=["prlimit", "--nofile=256"])
    with ExitStack() as stack:
        clients = [stack.enter_context(daemon.connect()) for _ in range(300)]
        assert "max number of clients" in clients[-1].read()
        assert clients[0].pipeline([("INCR", "a"), ("HIT.COMPACT",)]) == [1, "OK"]
