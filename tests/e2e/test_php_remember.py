"""The PHP client's remember()."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import wait_until
from php_worker import php_worker

# With this lease, a caller that waits for a dead one outlasts the test.
REMEMBER = "$hitd->remember('k', %s, %s, lease: 3600)"
# Tells that it has begun, and ends when the test says so.
SLOW = "function () use ($hitd) { $hitd->add('runs'); await('finish'); return 'slow'; }"


@pytest.fixture
def new_worker(scratch, daemon):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(php_worker(scratch, daemon.socket))


@pytest.fixture
def php(new_worker):
    return new_worker()


@pytest.fixture
def pool(scratch):
    with ThreadPoolExecutor(8) as executor:
        yield executor
        (scratch / "finish").touch()


def returning(value, ttl=3600):
    return REMEMBER % (ttl, f"fn () => {value}")


def store_stale(php):
    assert php(returning("'old'", ttl=0.001) + ", usleep(2000)") == ["old", None]


def test_a_value_is_computed_once_until_it_is_forgotten(php, client):
    assert client.call("SET", "k", 5) == "OK"
    assert php(returning("'first'")) == php(returning("'second'")) == ["first"]
    assert 3600 < client.call("TTL", "remember:k") <= 7200
    assert php("$hitd->forget('k'), " + returning("'third'")) == [None, "third"]
    assert client.call("MGET", "k", "remember-lease:k") == [b"5", None]


@pytest.mark.parametrize("value", ["null", "false", "['a', serialize(new stdClass)]",
                                   "[0.1, 'a' => [7 => \"\\xff\\0\\r\\n\"]]"])
def test_values_come_back_as_they_were(php, value):
    assert php(f"{returning(value)} === {value}, {returning('1')} === {value}") == [True, True]


def test_the_rest_get_the_old_value_meanwhile(php, new_worker, client, pool, scratch):
    store_stale(php)
    slow = pool.submit(new_worker(), REMEMBER % (3600, SLOW))
    wait_until(lambda: client.call("GET", "runs"))
    assert php(returning("'mine'")) == ["old"]
    (scratch / "finish").touch()
    assert slow.result() == php(returning("'mine'")) == ["slow"]


def test_without_an_old_value_the_rest_wait(new_worker, client, pool, scratch):
    callers = [pool.submit(new_worker(), "$hitd->add('came') > 0, " + REMEMBER % (3600, SLOW))
               for _ in range(4)]
    wait_until(lambda: client.totals(["came", "runs"]) == [4, 1])
    (scratch / "finish").touch()
    assert [caller.result() for caller in callers] == [[True, "slow"]] * 4
    assert client.totals(["runs"]) == [1]


@pytest.mark.parametrize("ending, output", [
    ("throw new Hitd\\Unavailable('its own')", "Uncaught Hitd\\Unavailable: its own"),
    ("exit('gone')", "gone"),
    ("str_repeat('x', 1 << 30)", "Allowed memory size")])
def test_a_computation_that_fails_leaves_the_job_to_the_next(php, ending, output):
    store_stale(php)
    assert output in php.output(returning(f"[$hitd->add('runs'), {ending}]") + ";")
    assert php(returning("'next'") + ", $hitd->get('runs')") == ["next", 1]


def test_a_killed_callers_lease_runs_out(php, new_worker, client, pool):
    victim = new_worker()
    pool.submit(victim, f"$hitd->remember('k', 3600, {SLOW}, lease: 0.3)")
    wait_until(lambda: client.call("GET", "runs"))
    victim.process.kill()
    assert php(returning("'next'")) == ["next"]


def test_a_caller_that_overran_undoes_nothing(php, new_worker, client, pool, scratch):
    slow = pool.submit(new_worker(), f"$hitd->remember('k', 3600, {SLOW}, lease: 0.01)")
    wait_until(lambda: client.call("GET", "runs"))
    assert php(returning("'newer'")) == ["newer"]
    assert client.call("SET", "remember-lease:k", "another") == "OK"
    (scratch / "finish").touch()
    assert slow.result() == ["slow"] and php(returning("'mine'")) == ["newer"]
    assert client.call("GET", "remember-lease:k") == b"another"


def test_only_listed_classes_are_stored_or_made(php, client):
    setup = "class Trap { public $self; function __wakeup() { $GLOBALS['woken'] = true; } }"
    (kind, message), woken = php(
        f"failure(fn () => {returning('[[new Trap]]')}), $woken ?? false", setup)
    assert kind == "ValueError" and "class Trap" in message and not woken

    listed = "$hitd->remember('k', 3600, fn () => %s, classes: ['Trap'])::class"
    cyclic = "; $trap = new Trap; $trap->self = $trap"
    assert php(f"{listed % '$trap'}, {listed % 'null'}", setup + cyclic) == ["Trap", "Trap"]
    assert php(returning("'plain'") + ", $woken ?? false", setup) == ["plain", False]


def test_an_enum_needs_no_listing(php):
    assert php(f"{returning('Suit::Ace')}->name, {returning('null')}->name",
               "enum Suit { case Ace; }") == ["Ace", "Ace"]


def test_an_unlisted_class_inside_a_container_is_refused(php):
    setup = """class Trap {}
               $queue = new SplQueue; $queue[] = new Trap;
               $set = new SplObjectStorage; $set[new Trap] = 1"""
    call = """failure(fn () => $hitd->remember('k', 3600, fn () => %s,
                                               classes: ['SplQueue', 'SplObjectStorage']))[0]"""
    assert php(f"{call % '$queue'}, {call % '$set'}", setup) == ["ValueError"] * 2


def test_shared_references_are_not_walked_again(php):
    # There are 2^60 ways to the object.
    setup = """$levels = [new stdClass];
               for ($i = 0; $i < 60; ++$i) $levels[] = [&$levels[$i], &$levels[$i]]"""
    call = "count($hitd->remember('k', 3600, fn () => %s, classes: ['stdClass']))"
    assert php(f"{call % '$levels[60]'}, {call % '[]'}", setup) == [2, 2]


@pytest.mark.parametrize("stored", ["junk", "i:5;", 'a:2:{i:0;i:1;i:1;s:1:"x";}',
                                    f'O:{"9" * 30}:"Trap":0:{{}}'])
def test_a_damaged_entry_is_a_miss(php, client, stored):
    assert client.call("SET", "remember:k", stored) == "OK"
    assert php(returning("'new'") + ", " + returning("'newer'")) == ["new", "new"]


def test_a_full_quota_costs_only_the_caching(scratch, start_daemon):
    with php_worker(scratch, start_daemon("--values-quota", "1MiB").socket) as php:
        large = returning("str_repeat('x', 2 << 20)")
        assert php(f"strlen({large}), " + returning("'small'")) == [2 << 20, "small"]


def test_a_key_that_can_never_be_cached_is_an_error(php):
    call = "$hitd->remember(str_repeat('k', 20000), 1, fn () => 1)"
    assert php(f"failure(fn () => {call})[0]") == ["Hitd\\Refused"]
