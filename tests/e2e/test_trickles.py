"""Connections that send one-way hits now and then, which hitd reads in rounds."""

import time

import pytest

from harness import wait_until
from probes import figure


def trickle(connection, seconds):
    """Returns how many hits it sent."""
    hits = 0
    end = time.monotonic() + seconds
    while time.monotonic() < end or hits < 100:
        connection.send(b"CLIENT REPLY SKIP\r\nINCR k\r\n")
        hits += 1
        time.sleep(0.0005)
    return hits


@pytest.fixture
def hits(client):
    return trickle(client, 0.3)


def test_hits_share_their_syncs(daemon, client, hits):
    def syncs_are_few():
        nonlocal hits
        start, before = time.monotonic(), figure(daemon, "log_syncs")
        hits += trickle(client, 0.3)
        # A round comes every 5 ms. A slow machine makes fewer.
        return figure(daemon, "log_syncs") - before <= (time.monotonic() - start) / 0.002

    # After a stall of the daemon the hits look like a burst, and are read at once for a while.
    wait_until(syncs_are_few)
    wait_until(lambda: daemon.call("GET", "k") == b"%d" % hits)


def test_a_burst_and_a_read_follow_in_order(client, hits):
    client.send(b"CLIENT REPLY SKIP\r\nINCR k\r\n" * 50_000)
    assert client.totals(["k"]) == [hits + 50_000]


def test_a_hang_up_loses_nothing(daemon, client, hits):
    client.close()
    wait_until(lambda: figure(daemon, "connected_clients") == 1)
    assert daemon.call("GET", "k") == b"%d" % hits


def test_a_stop_loses_nothing(daemon, hits):
    daemon.stop()
    assert daemon.start().call("GET", "k") == b"%d" % hits
