"""Runs the PHP of docs/recipes.md, with nothing changed but the sockets' folder."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import PATIENCE_S, run, wait_until
from probes import PHP, figure, output_of, start_with_memcached

PAGE = Path(__file__).parents[2] / "docs" / "recipes.md"
RECIPES = "".join(re.findall(r"^```php\n(.*?)^```$", PAGE.read_text(), re.DOTALL | re.MULTILINE))


@pytest.fixture
def daemon(make_daemon):
    return start_with_memcached(make_daemon())


def evaluate(folder, expressions):
    script = f"""<?php declare(strict_types=1);
        set_error_handler(fn ($level, $message) => throw new ErrorException($message), E_WARNING);
        {RECIPES.replace("/run/hitd", str(folder))}
        $r = hitd();
        echo json_encode([{expressions}]);"""
    return json.loads(output_of(*PHP, input=script.encode()))


@pytest.fixture
def php(daemon):
    return lambda expressions: evaluate(daemon.socket.parent, expressions)


def test_each_recipe_is_run_here():
    names = re.findall(r"^function (\w+)", RECIPES, re.MULTILINE)
    tests = Path(__file__).read_text()
    assert names and [name for name in names if f"{name}(" not in tests] == []


def test_count_and_list(php, client):
    client.pipeline([("INCR", "other"), *(("INCR", f"views:{i}") for i in range(2500))])
    total, views = php("countView($r, '7'), iterator_to_array(viewsByPage($r))")
    assert total == 2
    assert views == {f"views:{i}": "1" for i in range(2500)} | {"views:7": "2"}


def test_at_most_n(php, client):
    assert php("takeSeat($r, 'a', 2), " * 3) == [True, True, False]
    assert client.call("SET", "stock:pen", 5) == "OK"
    assert php("takeStock($r, 'pen', 3), " * 2 + "takeStock($r, 'pen', 2)") == [True, False, True]
    assert client.totals(["seats:a", "stock:pen"]) == [2, 0]


def test_count_for_a_while(php, client):
    assert php("countFailedLogin($r, 'ann')") == [1]
    deadline = client.call("PEXPIRETIME", "failed:ann")
    assert php("countFailedLogin($r, 'ann')") == [2]
    assert client.call("PEXPIRETIME", "failed:ann") == deadline > 0


def test_limit(php, client):
    # A run across midnight would see two days.
    day = ("HIT.LIMIT", "day", 1, "day", "ZONE", "Europe/Berlin")
    wait_until(lambda: client.call(*day)[2] > 30_000)
    gift = "tryGift($r, 'ann', 'bob'), "
    first, too_soon, left = php(gift * 2 + "giftsLeft($r, 'ann')")
    assert first == 0 < too_soon <= 10 and left == 19
    waits = php(("$r->del('gift-pace:ann'), " + gift) * 3)[1::2]
    assert waits[:2] == [0, 0] and waits[2] > 0
    assert php("tryGift($r, 'ann', 'cy'), giftsLeft($r, 'ann')") == [0, 16]


def test_claim_and_update(php, client):
    assert php("claimCoupon($r, 'x', 'ann'), claimCoupon($r, 'x', 'bob')") == [True, False]
    assert client.call("SET", "order:1", "paid") == "OK"
    assert php("moveOrder($r, 1, 'paid', 'sent'), moveOrder($r, 1, 'paid', 'off')") == [True, False]
    assert client.call("MGET", "coupon:x", "order:1") == [b"ann", b"sent"]


def test_login_state(php, client):
    token, = php("logIn($r, ['user' => 7])")
    assert client.call("EXPIRE", f"login:{token}", 600, "XX") == 1
    assert php(f"loginState($r, '{token}'), loginState($r, 'other')") == [{"user": 7}, None]
    assert client.call("TTL", f"login:{token}") > 600


def test_one_caller_rebuilds(php, client):
    callers = 4
    # The build lasts until every caller has come for the value.
    caller = """$r->incr('came'), cached(hitd(), 'report', 300, function () use ($r) {
        while ($r->get('came') < %d) usleep(1000);
        return 'build ' . $r->incr('builds');
    })""" % callers
    with ThreadPoolExecutor(callers) as pool:
        assert {value for _, value in pool.map(php, [caller] * callers)} == {"build 1"}
    assert client.call("MGET", "builds", "lease:report") == [b"1", None]


def test_a_caller_that_overran_leaves_the_next_lease(php, client):
    assert php("cached($r, 'k', 300, fn () => $r->set('lease:k', 'next') ? 'v' : '')") == ["v"]
    assert client.call("GET", "lease:k") == b"next"


def test_clear_the_cache(php):
    assert php("""$r->incr('k'), hitd(1)->set('k', 'x'), clearCache(), hitd()->get('k'),
                  hitd(1)->get('k'), $r->flushDb()""") == [1, True, True, "1", False, False]


def test_transfers_never_overdraw(php, client):
    assert client.call("SET", "coins:ann", 301) == "OK"
    with ThreadPoolExecutor(4) as pool:
        outcomes = pool.map(php, ["transfer($r, 'ann', 'bob', 3), " * 50] * 4)
        assert sum(map(sum, outcomes)) == 100
    assert client.totals(["coins:ann", "coins:bob"]) == [1, 300]


def test_a_lost_reply_counts_once(daemon, scratch):
    lost_replies = []

    def relay(caller):
        with caller, daemon.connect() as hitd:
            while request := caller.recv(4096):
                hitd.send(request)
                reply = hitd.socket.recv(4096)
                if b"HIT.ONCE" in request and not lost_replies:
                    return lost_replies.append(reply)
                caller.sendall(reply)

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(str(scratch / "hitd.sock"))
        listener.settimeout(PATIENCE_S)
        listener.listen()
        totals = pool.submit(evaluate, scratch, "addRevenue(1, 250), addRevenue(2, 5)")
        for _ in ["the script's own connection", "the first try", "the second"]:
            pool.submit(relay, listener.accept()[0])
        assert totals.result() == [250, 255]
    assert lost_replies == [b":250\r\n"]
    assert figure(daemon, "total_increments") == 2


def test_memcached_code(php, daemon):
    assert php("countWithMemcache('logins'), " * 2) == [1, 2]
    assert run("hit", "--socket", daemon.socket, "get", "logins").stdout == "2\n"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(php, [f"addToCart('ann', '{item}'), " * 10 for item in "abcd"]))
    cart = daemon.call("GET", "cart:ann")
    assert sorted(re.findall(r'"(\w)"', cart.decode())) == sorted("abcd" * 10)
