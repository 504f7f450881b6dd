import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_S, encode, wait_until


@pytest.mark.parametrize("sync", ["always", "1h"])
def test_sigterm_applies_and_answers_all_that_was_sent(start_daemon, sync):
    daemon = start_daemon("--sync", sync)
    connected = daemon.connect()
    assert connected.call("PING") == "PONG"
    # While it is frozen, requests wait in their sockets, and new clients in the backlog.
    daemon.process.send_signal(signal.SIGSTOP)
    unaccepted = daemon.connect()
    for client in connected, unaccepted:
        client.send(b"INCR answered\n" * 5000)
    for _ in range(100):
        with daemon.connect() as one_way:
            one_way.send(b"INCR one-way\n")
    daemon.process.terminate()
    daemon.process.send_signal(signal.SIGCONT)

    with connected, unaccepted:
        replies = [client.read() for client in (connected, unaccepted) for _ in range(5000)]
    assert sorted(replies) == list(range(1, 10001))
    assert daemon.process.wait(PATIENCE_S) == 0
    assert daemon.start().call("MGET", "answered", "one-way") == [b"10000", b"100"]


def test_every_write_that_the_socket_took_is_counted(daemon):
    def write_until_refused(_):
        written = 0
        with daemon.connect() as client:
            client.send(encode("CLIENT", "REPLY", "OFF"))
            try:
                while True:
                    client.send(b"INCR k\n")
                    written += 1
            except (BrokenPipeError, ConnectionResetError):
                return written

    with ThreadPoolExecutor(3) as pool:
        writers = pool.map(write_until_refused, range(3))
        wait_until(lambda: daemon.info()["connected_clients"] == "4"
                   and int(daemon.call("GET", "k") or 0) > 5000)
        daemon.stop()
        written = sum(writers)
    assert daemon.start().call("GET", "k") == b"%d" % written


def test_a_client_that_never_reads_cannot_hold_up_the_stop(daemon, client):
    client.send(b"INCR k\n" * 200_000)
    daemon.stop()
    assert daemon.start().call("GET", "k") == b"200000"


def test_a_client_that_reads_slowly_gets_every_reply(daemon, client):
    count = 200_000
    client.send(b"INCR k\n" * count)
    daemon.process.terminate()
    replies = 0
    # About four seconds in all, which is longer than a stop waits for one that reads nothing.
    while chunk := client.reader.read(1 << 16):
        replies += chunk.count(b"\n")
        time.sleep(0.15)
    assert replies == count
    assert daemon.process.wait(PATIENCE_S) == 0
