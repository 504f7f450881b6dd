"""64 clients at once, where only an atomic step gives the exact outcome."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_S
from probes import memcached_of, start_with_memcached, transact

CLIENTS = 64


@pytest.fixture
def daemon(make_daemon):
    return start_with_memcached(make_daemon("--compact-every", "20ms"))


def race(connect, act):
    """Returns what `act(client, number, line_up)` gave for each client."""
    barrier = threading.Barrier(CLIENTS, timeout=PATIENCE_S)

    def racer(number):
        with connect() as client:
            barrier.wait()
            return act(client, number, barrier.wait)

    with ThreadPoolExecutor(CLIENTS) as pool:
        return list(pool.map(racer, range(CLIENTS)))


def repeat(daemon, times, *command):
    replies = race(daemon.connect, lambda client, *_: [client.call(*command) for _ in range(times)])
    return [reply for each in replies for reply in each]


def test_a_cap_gives_each_seat_once(daemon):
    replies = repeat(daemon, 30, "INCREX", "seats", "UBOUND", 1000)
    assert sorted(total for total, applied in replies if applied) == list(range(1, 1001))
    assert daemon.call("GET", "seats") == b"1000"


def test_a_limit_admits_its_max_and_charges_nobody_else(daemon):
    replies = repeat(daemon, 30, "HIT.LIMIT", "wide", 5000, "1h", "AND", "narrow", 1000, "1h")
    assert sorted(remaining for allowed, remaining, _ in replies if allowed) == list(range(1000))
    assert daemon.call("HIT.LIMIT", "wide", 5000, "1h", "PEEK") == [1, 4000, 0]


def test_set_nx_has_one_winner(daemon):
    replies = race(daemon.connect, lambda client, number, _: client.call("SET", "k", number, "NX"))
    assert replies.count(None) == CLIENTS - 1
    assert int(daemon.call("GET", "k")) == replies.index("OK")


def test_memcached_add_has_one_winner(daemon):
    replies = race(lambda: memcached_of(daemon),
                   lambda client, number, _: client.store("add", "k", b"%d" % number))
    assert replies.count("NOT_STORED") == CLIENTS - 1
    assert int(daemon.call("GET", "k")) == replies.index("STORED")


def test_memcached_cas_has_one_winner(daemon):
    def swap(client, number, line_up):
        version = client.item("k", "gets")[2]
        line_up()
        return client.store("cas", "k", b"%d" % number, version=version)

    # One of them stores this very value again, which must still count as a change.
    assert daemon.call("SET", "k", 0) == "OK"
    replies = race(lambda: memcached_of(daemon), swap)
    assert replies.count("EXISTS") == CLIENTS - 1
    assert int(daemon.call("GET", "k")) == replies.index("STORED")


def test_watch_loops_add_up(daemon):
    def add_own_number(client, number, line_up):
        def read():
            return int(client.pipeline([("WATCH", "sum"), ("GET", "sum")])[1] or 0)

        total, retries = read(), 0
        line_up()
        while transact(client, ("SET", "sum", total + number)) is None:
            total, retries = read(), retries + 1
        return retries

    assert race(daemon.connect, add_own_number).count(0) == 1
    assert int(daemon.call("GET", "sum")) == sum(range(CLIENTS))
