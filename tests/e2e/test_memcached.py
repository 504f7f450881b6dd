import pytest

from probes import SMALL_MEMORY, crash, figure, memcached_of, on_cold_keys, start_with_memcached


@pytest.fixture
def daemon(make_daemon):
    return start_with_memcached(make_daemon(*SMALL_MEMORY))


@pytest.fixture
def cache(daemon):
    with memcached_of(daemon) as connection:
        yield connection


def test_both_protocols_share_a_counter(client, cache):
    assert cache.store("set", "n", b"5", flags=768, expiry=3600) == "STORED"
    assert client.call("INCRBY", "n", 10) == 15
    assert cache.ask("incr n 1") == "16"
    assert cache.item("n") == (b"16", 768)
    assert 0 < client.call("TTL", "n") <= 3600
    assert client.call("SET", "n", 3) == "OK"
    assert cache.item("n") == (b"3", 0)


def test_arithmetic_is_unsigned(client, cache):
    assert client.call("DECR", "negative") == -1
    assert "non-numeric" in cache.ask("incr negative 1")
    assert cache.item("negative") == (b"-1", 0)
    assert client.call("SET", "n", 2**63 - 1) == "OK"
    assert cache.ask("incr n 1") == str(2**63)
    assert "not an integer" in client.call("INCR", "n")
    assert cache.ask(f"incr n {2**63 + 4}") == "4"
    assert cache.ask("decr n 9") == "0"
    assert client.call("INCR", "n") == 1


def test_a_limit_is_no_item(client, cache):
    assert client.call("HIT.LIMIT", "k", 5, "1h") == [1, 4, 0]
    assert cache.item("k") is None
    assert cache.store("add", "k", b"x") == cache.store("append", "k", b"x") == "NOT_STORED"
    assert client.call("HIT.LIMIT", "k", 5, "1h") == [1, 3, 0]


def test_flags_and_versions_outlast_eviction_and_crashes(daemon, cache):
    flags = 2**32 - 1
    assert cache.store("set", "k", b"\r\n\0", flags) == "STORED"
    item = cache.item("k", "gets")
    assert item[:2] == (b"\r\n\0", flags)
    with on_cold_keys(daemon):
        assert cache.item("k", "gets") == item
    crash(daemon)
    with memcached_of(daemon) as cache:
        assert cache.item("k", "gets") == item
        assert cache.store("cas", "k", b"new", version=item[2]) == "STORED"
        assert cache.store("cas", "k", b"newer", version=item[2]) == "EXISTS"


def test_a_version_never_comes_back(daemon):
    versions = []
    for end in [daemon.kill, daemon.stop, daemon.kill, daemon.stop]:
        with memcached_of(daemon) as cache:
            for change in [("SET", "k", 1), ("INCRBY", "k", 0), ("APPEND", "k", "0")]:
                daemon.call(*change)
                versions.append(cache.item("k", "gets")[2])
            assert cache.ask("delete k") == "DELETED"
        end()
        daemon.start()
    assert len(set(versions)) == len(versions)


def test_noreply_is_silent_and_its_errors_are_counted(daemon, cache):
    cache.send(b"set n 0 0 1 noreply\r\n0\r\n" + b"incr n 2 noreply\r\n" * 1000
               + b"set text 0 0 1 noreply\r\nx\r\nincr text 1 noreply\r\n")
    assert cache.item("n") == (b"2000", 0)
    assert figure(daemon, "unanswered_errors") == 1


def test_data_that_is_refused_never_runs_as_commands(cache):
    assert cache.store("set", "n", b"1") == "STORED"
    assert cache.store("set", "k" * 251, b"delete n").startswith("CLIENT_ERROR")
    assert "too large" in cache.store("set", "k", b"\r\ndelete n\r\n" * 100_000)
    assert cache.ask("set k 0 0 1\r\nx") == "STORED"
    cache.send(b"set k 0 0 1\r\nyyy")
    assert cache.line() == "CLIENT_ERROR bad data chunk"
    assert (cache.item("n"), cache.item("k")) == ((b"1", 0), (b"x", 0))


def test_past_the_quota_counting_goes_on(make_daemon):
    with memcached_of(start_with_memcached(make_daemon("--values-quota", "1KiB"))) as cache:
        assert cache.store("set", "full", b"x" * 1024) == "STORED"
        for verb, key in [("add", "k"), ("append", "full"), ("prepend", "full")]:
            assert "--values-quota" in cache.store(verb, key, b"x")
        assert cache.store("add", "n", b"0", flags=1) == "STORED"
        assert cache.ask("incr n 1") == "1"


def test_flush_all_spares_database_0(client, cache):
    assert client.call("INCR", "total") == 1
    assert "--allow-flush" in cache.ask("flush_all")
    assert cache.item("total") == (b"1", 0)


def test_another_database_is_kept_apart_and_may_be_flushed(make_daemon):
    daemon = start_with_memcached(make_daemon("--memcached-db", 3))
    with daemon.connect() as client, memcached_of(daemon) as cache:
        assert client.call("INCR", "k") == 1
        assert cache.store("add", "k", b"cached") == "STORED"
        assert client.pipeline([("SELECT", 3), ("GET", "k")]) == ["OK", b"cached"]
        assert cache.ask("flush_all") == "OK"
        assert client.pipeline([("GET", "k"), ("SELECT", 0), ("GET", "k")]) == [None, "OK", b"1"]


def test_the_socket_has_the_same_mode_and_goes_with_the_daemon(make_daemon):
    daemon = start_with_memcached(make_daemon("--socket-mode", "0600"))
    assert daemon.memcached_socket.stat().st_mode & 0o777 == 0o600
    daemon.stop()
    assert not daemon.memcached_socket.exists()
