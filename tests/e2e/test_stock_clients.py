import json

import pytest
import redis
from pymemcache.client.base import Client as Pymemcache
from pymemcache.serde import pickle_serde

from harness import encode, run, wait_until
from probes import output_of, run_php, start_with_memcached


@pytest.fixture
def daemon(make_daemon):
    return start_with_memcached(make_daemon())


def test_phpredis_counts(daemon):
    assert json.loads(run_php("count_with_phpredis", daemon.socket)) == [
        1, [11, 10], 11, [21, 20], True, ["120", "1", False], False]


def test_phpredis_stores_and_scans(daemon):
    assert json.loads(run_php("work_with_phpredis", daemon.socket)) == {
        "value": {"name": "Ann\0"}, "multi": [1, True, 1.5], "watched": False, "scanned": 95,
        "flush": [False, 98, True, 0]}


def test_predis(daemon):
    assert json.loads(run_php("work_with_predis", daemon.socket)) == {
        "claims": ["OK", None], "pipeline": [1, 10, "a"], "transaction": [20], "limit": [1, 2, 0],
        "scanned": 95}


@pytest.mark.parametrize("extension, particular", [
    ("memcached", {"cas": [True, False], "others": [False, True, True, False]}),
    ("memcache", {"others": [False, True]})])
def test_phps_memcached_extensions(daemon, extension, particular):
    seen = json.loads(run_php(f"work_with_{extension}", daemon.memcached_socket))
    # As JSON, since Python takes 1 for True.
    assert json.dumps(seen.pop("values")) == json.dumps({
        "int": 14, "digits": "5", "float": 1.5, "bool": True, "array": {"a": 1},
        "long": "x" * 5000})
    assert seen == {"counted": [15, 14, False], "items": 5} | particular
    assert run("hit", "--socket", daemon.socket, "get", "int").stdout == "14\n"


def test_a_binary_memcached_client_is_turned_away(daemon):
    assert json.loads(run_php("set_in_binary_mode", daemon.memcached_socket)) == {
        "stored": False, "timed_out": False}
    wait_until(lambda: "OPT_BINARY_PROTOCOL" in daemon.log())


def test_pymemcache(daemon):
    # Its writes say noreply by default.
    cache = Pymemcache(str(daemon.memcached_socket), serde=pickle_serde)
    cache.set_many({"n": 5, "list": [1, "ü"], "bytes": b"\r\nEND\r\n"}, expire=3600)
    assert (cache.incr("n", 10), cache.incr("never", 1)) == (15, None)
    assert cache.get_many(["n", "list", "bytes", "never"]) == {
        "n": 15, "list": [1, "ü"], "bytes": b"\r\nEND\r\n"}
    _, version = cache.gets("n")
    assert [cache.cas(key, 0, version) for key in ["n", "n", "never"]] == [True, False, None]
    cache.delete("list")
    assert cache.stats()[b"curr_items"] == 2
    cache.quit()


def test_redis_py_stores_and_scans(daemon):
    with redis.Redis(unix_socket_path=str(daemon.socket), db=1) as client:
        assert client.pipeline().incr("n").expire("n", 3600, nx=True).execute() == [1, True]
        assert [client.set("k", b"\xff", nx=True, px=3_600_000) for _ in range(2)] == [True, None]
        assert (client.getex("k", persist=True), client.ttl("k")) == (b"\xff", -1)
        with client.pipeline() as transaction, pytest.raises(redis.WatchError):
            transaction.watch("n")
            client.incr("n")
            transaction.multi()
            transaction.incr("n").execute()
        client.mset({f"page:{i}": i for i in range(95)})
        assert len(list(client.scan_iter("page:*", _type="string"))) == 95


def test_redis_py_counts(daemon):
    with redis.Redis(unix_socket_path=str(daemon.socket), client_name="api") as client:
        assert client.incr("a") == 1
        assert client.pipeline(transaction=False).incr("a", 9).decr("b").execute() == [10, -1]
        assert client.mget("a", "b", "never") == [b"10", b"-1", None]
        assert client.info()["db0"]["keys"] == 2
        assert client.config_get("appendfsync") == {"appendfsync": "always"}
        assert client.command()["incr"]["arity"] == 2
        with pytest.raises(redis.ResponseError, match="overflow"):
            client.incr("a", 2**63 - 1)


def test_redis_cli_pipe(daemon):
    commands = b"INCR a\r\n" * 50_000 + encode("INCRBY", "a", 2) * 50_000
    said = output_of("redis-cli", "-s", daemon.socket, "--pipe", input=commands)
    assert b"errors: 0, replies: 100000" in said
    assert output_of("redis-cli", "-3", "-s", daemon.socket, "GET", "a") == b"150000\n"
