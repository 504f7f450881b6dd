"""What each call of the PHP client does while hitd is well."""

import json
import re
import time

import pytest

from harness import clean_environment, wait_until
from php_worker import PACKAGE, php_worker
from probes import figure, output_of

MAX = 2**63 - 1


@pytest.fixture
def php(scratch, daemon):
    with php_worker(scratch, daemon.socket) as worker:
        yield worker


def test_hits_take_any_key_and_delta(php, client):
    keys = [b"", b"a b\r\nFLUSHALL\r\n", bytes(range(256)), b"$k", b"7", b"k" * 16384]
    deltas = [1, -3, MAX, -MAX, 0, 5]
    hits = [f"$hitd->hit(hex2bin('{key.hex()}'), {delta})" for key, delta in zip(keys, deltas)]
    too_long = "$hitd->hit(str_repeat('k', 16385))"
    assert php(", ".join([*hits, too_long, "$hitd->get('')"])) == [True] * 6 + [False, 1]
    assert client.totals(keys) == deltas
    assert figure(client, "unanswered_errors") == 0


def test_a_read_sees_the_hits_before_it(php):
    setup = "for ($i = 0; $i < 20000; ++$i) client()->hit('k') || exit('refused')"
    assert php("$hitd->get('k'), $hitd->hit('k'), $hitd->add('k')", setup) == [20000, True, 20002]


def test_a_refused_hit_is_counted_as_such_and_shifts_no_reply(php, client):
    assert php("$hitd->claim('text', 'x'), $hitd->hit('text'), $hitd->add('k', 7)") == [1, 1, 7]
    assert figure(client, "unanswered_errors") == 1


def test_requests_share_one_connection_and_one_writer(php, client):
    php("$hitd->add('k')")
    before = client.info()
    for total in range(3, 23, 2):
        assert php("$hitd->hit('k'), client()->add('k')") == [True, total]
    after = client.info()
    for name in ("total_connections_received", "keys_in_memory"):
        assert after[name] == before[name]


def test_the_applications_own_persistent_socket_is_left_alone(php):
    setup = "$own = pfsockopen('unix://' . getenv('HITD_SOCKET')); fwrite($own, \"PING\\r\\n\")"
    assert php("$hitd->add('k'), fgets($own)", setup) == [1, "+PONG\r\n"]


def test_add(php):
    assert php("""$hitd->add('k', 5), $hitd->add('k', 2, eventId: 'e'),
                  $hitd->add('k', 2, eventId: 'e'), $hitd->add('k', -7)""") == [5, 7, 7, 0]
    assert php("""$hitd->add('k', PHP_INT_MAX), failure(fn () => $hitd->add('k')),
                  $hitd->get('k')""") == [
        MAX, ["Hitd\\Refused", "ERR increment or decrement would overflow"], MAX]


def test_bounded_add(php, client):
    assert php("$hitd->addBounded('k', max: 2, ttl: 900), " * 3) == [1, 2, None]
    assert 0 < client.call("TTL", "k") <= 900
    assert php("""$hitd->addBounded('k', -3, min: 0), $hitd->addBounded('k', -2, min: 0),
                  $hitd->delete('k'), $hitd->delete('k')""") == [None, 0, True, False]


def test_claim(php, client):
    assert php("""$hitd->owner('c'), $hitd->claim('c', 'ann', ttl: 900), $hitd->claim('c', 'ann'),
                  $hitd->release('c', 'bob'), $hitd->owner('c')""") == [None, 1, 0, 0, "ann"]
    assert 0 < client.call("TTL", "c") <= 900
    assert php("$hitd->release('c', 'ann'), $hitd->claim('c', 'bob')") == [True, True]


def test_limit(php):
    peek, first, denied, other = php("""
        $hitd->limit('AND', 3, '1h', peek: true), $hitd->limit('AND', 3, '1h', cost: 2),
        $hitd->limitAll([['b', 9, 'month'], ['AND', 3, '1h']], cost: 2, zone: 'Asia/Tokyo'),
        $hitd->limit('b', 9, 'month', peek: true, zone: 'Asia/Tokyo')""")
    assert peek == {"allowed": True, "remaining": 3, "retryAfterMs": 0}
    assert first == {"allowed": True, "remaining": 1, "retryAfterMs": 0}
    assert not denied["allowed"] and 0 < denied["retryAfterMs"] <= 3_600_000
    assert other["remaining"] == 9
    assert php("failure(fn () => $hitd->limit('c', 1, 'day', zone: 'Mars'))[0]") == [
        "Hitd\\Refused"]


def test_get_many(php, client):
    assert client.call("MSET", "a", 1, "12", -2, "text", "1.5") == "OK"
    totals, none, text = php("""$hitd->getMany(['z', 12, 'a', 'a']), $hitd->getMany([]),
                                failure(fn () => $hitd->get('text'))""")
    assert list(totals.items()) == [("z", 0), ("12", -2), ("a", 1)] and none == []
    assert text == ["Hitd\\Refused", "WRONGTYPE the value of 'text' is not a counter"]
    assert php("array_sum($hitd->getMany(range(0, 50000)))") == [-2]


def test_the_memo_lasts_for_a_request_and_follows_its_own_changes(php):
    memo = "$hitd->get('k', memo: true)"
    assert php(f"""{memo}, client()->add('k'), {memo}, $hitd->hit('k'), {memo}, $hitd->add('k'),
                   {memo}, client()->add('k'), $hitd->get('k'), {memo}, client()->add('k'),
                   $hitd->clearMemo(), {memo}, client()->add('k')""") == [
        0, 1, 0, True, 2, 3, 3, 4, 4, 4, 5, None, 5, 6]
    assert php(memo) == [6]


def test_history_and_top(php):
    now = int(time.time())
    setup = "$hitd->hit('v:a', 2); $hitd->hit('v:b', 5); $hitd->hit('v:c'); $hitd->hit('w', 9)"
    minutes, old, top, lately, before, unknown = php(f"""
        $hitd->history('v:b', 'minute', {now - 600}), $hitd->history('v:b', 'minute', 60, 120),
        $hitd->top('v:', 2), $hitd->top('v:', from: {now}),
        $hitd->top('v:', from: {now - 600}, to: {now - 300}), $hitd->top('v:', to: 60)""", setup)
    assert int(min(minutes)) == now // 60 * 60 - 600 and sum(minutes.values()) == 5
    assert old == {"60": None}
    assert list(top.items()) == [("v:b", 5), ("v:a", 2)]
    assert lately == top | {"v:c": 1} and before == [] and unknown is None


def test_databases_are_apart(php, client):
    assert php("""client(database: 3)->hit('k', 3), $hitd->hit('k'), client(database: 3)->add('k'),
                  $hitd->get('k')""") == [True, True, 4, 1]
    assert client.pipeline([("SELECT", 3), ("GET", "k")]) == ["OK", b"4"]


def test_bad_arguments(php):
    calls = ["client(database: 16)", "client(timeout: 0)", "client(hitTimeout: NAN)",
             "$hitd->claim('k', ttl: -1)", "$hitd->remember('k', 0, fn () => 1)",
             "$hitd->add('k', eventId: '')"]
    assert php(", ".join(f"failure(fn () => {call})[0]" for call in calls)) == ["ValueError"] * 6


def test_a_request_that_is_too_large_is_refused_and_the_next_hit_counts(php):
    (kind, message), _, total = php("""
        failure(fn () => $hitd->claim('k', str_repeat('x', 17 << 20))), $hitd->hit('k'),
        $hitd->get('k')""")
    assert (kind, total) == ("Hitd\\Refused", 1) and "limit" in message


def test_composer_would_find_every_class():
    (prefix, folder), = json.loads((PACKAGE / "composer.json").read_text())["autoload"][
        "psr-4"].items()
    files = sorted((PACKAGE / folder).iterdir())
    loaded = output_of("php", "-n", "-r", """require $argv[1];
        foreach (array_slice($argv, 2) as $class)
            echo (new ReflectionClass($class))->getFileName(), "\n";""",
                       PACKAGE / "autoload.php", *(prefix + file.stem for file in files))
    assert loaded.decode().splitlines() == [str(file.resolve()) for file in files]


def test_the_manuals_code_runs(scratch, daemon):
    page = (PACKAGE.parents[1] / "docs" / "php.md").read_text()
    code = "".join(re.findall(r"^```php\n(.*?)^```$", page, re.DOTALL | re.MULTILINE))
    code = code.replace("/path/to/hitd/client/php", str(PACKAGE))
    output = output_of("php", "-n", input=f"<?php declare(strict_types=1); {code}".encode(),
                       env=clean_environment(HITD_SOCKET=daemon.socket))
    assert output == b"1\n"
    wait_until(lambda: daemon.call("GET", "views:home") == b"2")
