import socket

import pytest

from harness import Error, encode, wait_until

MAX = 2**63 - 1
MIN = -2**63
NOT_AN_INTEGER = "ERR value is not an integer or out of range"
OVERFLOW = "ERR increment or decrement would overflow"


def test_counting(client):
    assert client.pipeline([
        ("INCR", "a"), ("incrby", "a", 41), ("DECR", "a"), ("DecrBy", "a", 50), ("GET", "a"),
        ("MGET", "a", "never"), ("EXISTS", "a", "never", "a"), ("DEL", "a", "a", "never"),
        ("GET", "a"), ("INCR", "a"),
    ]) == [1, 42, 41, -9, b"-9", [b"-9", None], 2, 1, None, 1]


def test_overflow_changes_nothing(client):
    assert client.pipeline([
        ("INCRBY", "high", MAX), ("INCR", "high"), ("INCRBY", "low", MIN), ("DECR", "low"),
        ("DECRBY", "new", MIN), ("MGET", "high", "low", "new"),
    ]) == [MAX, OVERFLOW, MIN, OVERFLOW, "ERR decrement would overflow",
           [b"%d" % MAX, b"%d" % MIN, None]]


@pytest.mark.parametrize("delta", ["", "x", "1.0", "+1", " 1", "1 ", "01", "-0", "-", MAX + 1])
def test_a_delta_that_is_not_plainly_an_integer(client, delta):
    assert client.call("INCRBY", "a", delta) == NOT_AN_INTEGER
    assert client.call("EXISTS", "a") == 0


def test_keys_are_any_bytes(daemon):
    keys = [b"", b"\0", b"\0\0", b"\r\n", b"\xff", b"\xffstate", bytes(range(256)), b"k" * 16384]
    with daemon.connect() as client:
        client.pipeline(("INCRBY", key, i + 1) for i, key in enumerate(keys))
    daemon.stop()
    with daemon.start().connect() as client:
        assert client.totals(keys) == list(range(1, len(keys) + 1))


def test_hit_add_is_all_or_nothing(client):
    assert client.call("HIT.ADD", "a", 1, "b", 2, "a", 10, "full", MAX) == "OK"
    assert client.call("HIT.ADD", "a", 1, "new", 1, "full", 1) == OVERFLOW
    assert client.call("HIT.ADD", "new", MAX, "new", 1) == OVERFLOW
    assert client.call("HIT.ADD", "a", 1, "b", "x") == NOT_AN_INTEGER
    assert "wrong number of arguments for 'hit.add'" in client.call("HIT.ADD", "a", 1, "b")
    assert client.call("MGET", "a", "b", "new") == [b"11", b"2", None]
    assert client.call("HIT.ADD", "full", -1, "full", 1) == "OK"


def test_databases_are_apart(daemon):
    with daemon.connect() as client:
        assert client.pipeline([
            ("INCR", "a"), ("SELECT", 15), ("INCRBY", "a", 5), ("SELECT", 16), ("GET", "a"),
        ]) == [1, "OK", 5, "ERR DB index is out of range", b"5"]
    daemon.kill()
    assert daemon.start().call("GET", "a") == b"1"
    assert daemon.info()["db15"].startswith("keys=1,")


def test_inline_commands(client):
    client.send(b"INCR a\nincrby  a\t2\r\n\r\n\nINCR \"two \\x41\\n\"\nINCR 'it\\'s'\n")
    assert [client.read() for _ in range(4)] == [1, 3, 1, 1]
    assert client.totals([b"two A\n", b"it's"]) == [1, 1]


def test_resp3(client):
    assert client.call("HELLO", 4).startswith("NOPROTO")
    hello = client.call("HELLO", 3, "SETNAME", "api")
    assert (hello[b"server"], hello[b"proto"]) == (b"hitd", 3)
    assert client.call("CLIENT", "GETNAME") == b"api"
    assert client.call("CONFIG", "GET", "appendonly") == {b"appendonly": b"yes"}
    client.send(encode("GET", "never"))
    assert client.reader.readline() == b"_\r\n"
    assert client.call("HELLO", 2)[:2] == [b"server", b"hitd"]


def test_connection_commands(client):
    assert client.pipeline([
        ("PING",), ("PING", "x"), ("ECHO", b"\0\r\n"), ("CLIENT", "SETINFO", "LIB-NAME", "mine"),
    ]) == ["PONG", b"x", b"\0\r\n", "OK"]
    assert b" lib-name=mine " in client.call("CLIENT", "INFO")
    assert isinstance(client.call("CLIENT", "SETNAME", "two words"), Error)
    client.send(encode("INCR", "a") + encode("QUIT") + encode("INCR", "a"))
    assert [client.read(), client.read(), client.is_closed()] == [1, "OK", True]


def test_errors_name_their_cause_and_stay_on_one_line(client):
    assert client.call("LPUSH", "a\r\n+OK") == (
        "ERR unknown command 'LPUSH', with args beginning with: 'a  +OK' ")
    assert client.call("INCR") == "ERR wrong number of arguments for 'incr' command"
    assert "unknown subcommand 'SET'" in client.call("CONFIG", "SET", "save", "")
    assert client.call("PING") == "PONG"


def test_command_describes_what_really_runs(client):
    described = {row[0]: row for row in client.call("COMMAND")}
    assert len(described) == client.call("COMMAND", "COUNT")
    assert described[b"hit.add"][1:6] == [-3, ["write"], 1, -1, 2]
    assert client.call("COMMAND", "INFO", "get", "lpush") == [described[b"get"], None]
    assert client.call("COMMAND", "GETKEYS", "HIT.ONCE", "w", 1, "DEL", "a", "b") == [b"a", b"b"]
    for name, row in described.items():
        if abs(row[1]) > 1:
            assert "wrong number of arguments" in client.call(name, *["x"] * (abs(row[1]) - 2))


def test_config_get_reports_the_settings(start_daemon):
    daemon = start_daemon("--sync", "250ms", "--memory", "128MiB")
    assert daemon.call("CONFIG", "GET", "SYNC", "append*", "maxmemory", "unknown") == [
        b"sync", b"250ms", b"appendonly", b"yes", b"appendfsync", b"everysec",
        b"maxmemory", b"134217728"]


def test_client_reply(daemon, client):
    client.send(b"CLIENT REPLY OFF\n" + b"INCR a\n" * 1000 + b"INCRBY a x\nHIT.SYNC\n")
    assert client.call("CLIENT", "REPLY", "ON") == "OK"
    client.send(b"CLIENT REPLY SKIP\nINCR a\n")
    assert client.call("INCR", "a") == 1002
    assert daemon.info()["unanswered_errors"] == "1"


def test_clients_that_write_and_hang_up(daemon):
    for size in [1] * 500 + [50_000] * 3:
        with daemon.connect() as client:
            client.send(b"INCR k\n" * size + b"INCR unfinished")
    wait_until(lambda: daemon.info()["connected_clients"] == "1")
    assert daemon.call("MGET", "k", "unfinished") == [b"150500", None]


def test_a_client_that_closes_only_its_writing_half(client):
    client.send(b"INCR a\nHIT.COMPACT\nINCR a\n")
    client.socket.shutdown(socket.SHUT_WR)
    assert [client.read(), client.read(), client.read(), client.is_closed()] == [1, "OK", 2, True]
