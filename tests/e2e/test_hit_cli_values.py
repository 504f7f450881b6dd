"""hit's bounds, values, listing, databases and limits, against a real daemon."""

import base64
import json
import re

import pytest

from harness import PATIENCE_S, wait_until
from test_hit_cli import INT64_MAX, Hit

HOUR_MS = 3_600_000
EVERY_BYTE = bytes(range(256))


@pytest.fixture
def hit(daemon):
    return Hit(daemon.socket)


def listed(hit, *args):
    return [json.loads(line) for line in hit("list", "--json", *args).splitlines()]


def test_a_refused_add_prints_the_unchanged_total_and_why(hit):
    assert hit("add", "a", "2", "--max", "2") == b"2\n"
    done = hit.refused("add", "a", "--max", "2")
    assert done.stdout == b"2\n" and b"above --max 2" in done.stderr
    done = hit.refused("add", "a", "-5", "--min", "-2", "--max", "9", "--json")
    assert json.loads(done.stdout) == {"key": "a", "total": 2, "added": False}
    assert b"below --min -2" in done.stderr
    assert hit("add", "a", "-4", "--min", "-2") == b"-2\n"


def test_overflow_is_an_error_unless_a_bound_came_first(hit):
    hit("add", "a", str(INT64_MAX))
    assert b"overflow" in hit.failing("add", "a", "--min", "0").stderr
    assert b"above --max" in hit.refused("add", "a", "--max", str(INT64_MAX)).stderr


def test_a_later_add_does_not_move_the_expiry(hit, client):
    hit("add", "a", "--ttl", "1h30m")
    due = client.call("PEXPIRETIME", "a")
    assert HOUR_MS < client.call("PTTL", "a") <= 1.5 * HOUR_MS
    assert hit("add", "a", "--ttl", "7d") == b"2\n"
    assert client.call("PEXPIRETIME", "a") == due


@pytest.mark.parametrize("args, message", [
    ("add a --ttl 90", "write 90s"),
    ("limit a 3 60", "write 60s"),
    *((f"set a b --ttl {bad}", "such as 500ms")
      for bad in ["0s", "1.5h", "1h30", "h", "1y", "2h-1m", "999999999999999d"]),
    ("add - --max 3", "takes no --min, --max or --ttl"),
    ("add - --ttl 1h", "takes no --min, --max or --ttl"),
    ("add a --min 2 --max 1", "--min is above --max"),
    ("add a --max 1e3", "--max must be a whole number"),
    ("set a b --if-absent --if-equal c", "excludes"),
    ("set a b --ttl 1h --keep-ttl", "excludes"),
    ("set a", "VALUE is required"),
    ("--db 16 add a", "from 0 to 15"),
    ("limit a 3 fortnight", "minute, hour, day"),
    ("limit a 3 day --zone Mars/Base", "not a time zone"),
    ("limit a 3 1h --cost 4", "above max"),
])
def test_a_mistake_is_explained_and_changes_nothing(hit, args, message):
    assert message in json.loads(hit.failing(*args.split(), "--json").stdout)["error"]
    assert hit("list") == b""


@pytest.mark.parametrize("value", [EVERY_BYTE, b"", b"007", b"line\n"], ids=len)
def test_a_value_comes_back_exactly(hit, value):
    assert hit("set", "a", "-", stdin=value) == b""
    assert hit("get", "a") == value
    assert hit("get", "a", "never") == value + b"\n0\n"


def test_a_value_is_lossless_in_json_and_harmless_on_a_terminal(hit):
    hit("set", "a", "-", stdin=EVERY_BYTE)
    assert base64.b64decode(json.loads(hit("get", "a", "--json"))[0]["value_base64"]) == EVERY_BYTE
    hit("set", "b", "\x1b[2J")
    hit("set", "c", "-1000")
    assert hit.on_terminal("get", "b", "c") == 'KEY  VALUE\nb    "\\x1b[2J"\nc    -1,000\n'


def test_conditions(hit):
    assert b"does not exist" in hit.refused("set", "a", "x", "--if-present").stderr
    hit("set", "a", "", "--if-absent")
    done = hit.refused("set", "a", "x", "--if-absent", "--json")
    assert json.loads(done.stdout) == {"key": "a", "stored": False}
    hit.refused("set", "a", "x", "--if-equal", "other")
    hit("set", "a", "[b,c]", "--if-equal", "")
    hit("set", "a", "d", "--if-equal", "[b,c]")
    assert hit("get", "a") == b"d"


def test_set_replaces_the_expiry_unless_told_to_keep_it(hit, client):
    hit("set", "a", "x", "--ttl", "1h")
    hit("set", "a", "y", "--keep-ttl")
    assert 0 < client.call("PTTL", "a") <= HOUR_MS
    hit("set", "a", "z")
    assert client.call("PTTL", "a") == -1


def test_a_prefix_is_no_pattern(hit):
    prefixes = ["a*", "a?", "a[b]", "a\\", "ab"]
    for prefix in prefixes:
        hit("add", prefix + "1")
    for prefix in prefixes:
        assert hit("list", prefix).decode() == prefix + "1\n"


def test_list_gives_each_key_of_many_pages_once(hit):
    keys = [f"k{number}" for number in range(2500)]
    hit("add", "-", stdin="\n".join(keys).encode())
    hit("add", "x\ny")
    assert sorted(hit("list").decode().splitlines()) == sorted([*keys, "x\\x0ay"])
    assert sorted(row["key"] for row in listed(hit, "k")) == sorted(keys)


def test_list_shows_every_kind_of_key(hit):
    assert hit.on_terminal("list") == "No keys.\n"
    hit("add", "a", "1234")
    hit("set", "b", "<" + "x" * 5000 + ">", "--ttl", "7d30m")
    hit("limit", "c", "3", "1d30m")
    a, b, c = listed(hit)
    assert a == {"key": "a", "total": 1234, "ttl_ms": None}
    assert len(b["value"]) == 5002 and b["ttl_ms"] > 7 * 24 * HOUR_MS and c["limit"] is True
    assert hit.on_terminal("list", columns=50) == (
        'KEY  VALUE                         TTL\n'
        'a    1,234                           -\n'
        'b    "<xxxxxxxxxxx…xxxxxxxxxx>"  7d 0h\n'
        'c    (limit)                     1d 0h\n')


def test_list_copes_with_values_too_large_for_one_reply(hit):
    for number in range(7):
        hit("set", f"k{number}", "-", stdin=b"x" * 16_000_000)
    assert len(hit.on_terminal("list").splitlines()) == 8


def test_a_limit_allows_its_max_and_says_when_to_retry(hit):
    assert hit("limit", "a", "3", "1h", "--peek") == b"3\n"
    assert hit("limit", "a", "3", "1h", "--cost", "2") == b"1\n"
    assert hit.on_terminal("limit", "a", "3", "1h") == "Allowed; 0 left.\n"
    done = hit.refused("limit", "a", "3", "1h", "--json")
    answer = json.loads(done.stdout)
    assert answer["allowed"] is False and 0 < answer["retry_after_ms"] <= HOUR_MS
    assert re.search(rb"0 of 3 left; retry in \d+[hm]", done.stderr)
    assert b"holds a limit" in hit.failing("get", "never", "a").stderr


def test_a_calendar_window_ends_at_midnight_in_its_zone(hit, client):
    hit("limit", "a", "1", "day", "--zone", "Asia/Kolkata")
    assert (client.call("PEXPIRETIME", "a") + 1) % (24 * HOUR_MS) == 18.5 * HOUR_MS


def test_databases_are_apart_and_status_shows_them_all(hit):
    hit("add", "a")
    hit("--db", "3", "set", "a", "hello")
    hit("add", "b", "--db", "3")
    assert (hit("get", "a"), hit("get", "a", "--db", "3")) == (b"1\n", b"hello")
    status = json.loads(hit("status", "--json"))
    assert (status["keys"], status["db0_keys"], status["db3_keys"]) == (3, 1, 2)
    assert status["value_bytes"] >= 5 and status["values_quota"] == 4 << 30
    assert "of a quota of 4.0 GiB" in hit.on_terminal("status")


def test_a_stream_stays_in_its_database_across_a_restart(hit, daemon):
    hit.flags += ["--db", "5"]
    with hit.streaming() as stream:
        stream.stdin.write(b"a\n")
        wait_until(lambda: hit.totals("a") == [1])
        daemon.stop()
        daemon.start()
        stream.communicate(b"a\n", timeout=PATIENCE_S)
    assert hit.totals("a") == [2] and Hit(daemon.socket).totals("a") == [0]
