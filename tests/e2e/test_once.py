import pytest

from harness import Error, wait_until


def test_higher_runs_same_repeats_lower_is_stale(client):
    assert client.pipeline([
        ("HIT.ONCE", "w", 5, "INCR", "a"), ("HIT.ONCE", "w", 5, "INCR", "a"),
        ("HIT.ONCE", "w", 9, "HIT.ADD", "a", 10), ("HIT.ONCE", "w", 9, "HIT.ADD", "a", 10),
        ("HIT.ONCE", "w", 5, "INCR", "a"), ("HIT.ONCE", "other", 1, "INCR", "a"),
    ]) == [1, 1, "OK", "OK", "STALE this writer is already at sequence 9", 12]


def test_an_error_is_not_remembered(client):
    assert isinstance(client.call("HIT.ONCE", "w", 1, "INCRBY", "a", "x"), Error)
    assert client.call("HIT.ONCE", "w", 1, "INCRBY", "a", 2) == 2


@pytest.mark.parametrize("arguments, cause", [
    ((1, "GET", "a"), "'get' is not one"),
    ((1, "HIT.ONCE", "w", 2, "INCR", "a"), "'hit.once' is not one"),
    ((1, "NOPE"), "unknown command 'NOPE'"),
    ((1, "INCR"), "wrong number of arguments for 'incr'"),
    ((1,), "wrong number of arguments for 'hit.once'"),
    ((-1, "INCR", "a"), "the sequence is not an integer"),
])
def test_misuse(client, arguments, cause):
    assert cause in client.call("HIT.ONCE", "w", *arguments)
    assert client.call("EXISTS", "a") == 0


def test_writers_are_outside_the_keyspace(client):
    assert client.call("HIT.ONCE", "a", 1, "INCR", "a") == 1
    assert client.info()["db0"].startswith("keys=1,")
    assert client.call("DEL", "a") == 1
    assert client.call("HIT.ONCE", "a", 1, "INCR", "a") == 1
    assert client.call("GET", "a") is None


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_the_result_outlives_the_daemon(daemon, end):
    assert daemon.call("HIT.ONCE", "event-17", 1, "INCRBY", "a", 7) == 7
    getattr(daemon, end)()
    with daemon.start().connect() as client:
        client.call("HELLO", 3)
        assert client.call("HIT.ONCE", "event-17", 1, "INCRBY", "a", 7) == 7
        assert client.call("GET", "a") == b"7"


def test_a_writer_is_forgotten_after_the_ttl(start_daemon):
    daemon = start_daemon("--once-ttl", "1ms")
    wait_until(lambda: daemon.call("HIT.ONCE", "w", 1, "INCR", "a") == 2)


def test_an_empty_writer_is_refused(client):
    assert "empty" in client.call("HIT.ONCE", "", 1, "INCR", "k")
    assert client.call("GET", "k") is None
