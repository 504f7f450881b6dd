"""The PHP client when hitd is down or stuck, and when a request dies or forks."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_S, wait_until
from php_worker import altered_package, php_worker, stuck
from probes import crash, figure

NOT_RUN = ["Hitd\\Unavailable", False]
MAY_HAVE_RUN = ["Hitd\\Unavailable", True]


@pytest.fixture
def php(scratch, daemon):
    with php_worker(scratch, daemon.socket) as worker:
        yield worker


def assert_stream_is_sound(php):
    assert php("$hitd->hit('after', 3), $hitd->add('after', 4), $hitd->get('after')") == [1, 7, 7]


def test_without_a_daemon(php, daemon):
    assert php("$hitd->hit('k')") == [True]
    daemon.stop()
    # The second add would outlast the test if it waited too.
    assert php("""$hitd->hit('k'), error_get_last(),
                  failure(fn () => client(timeout: 0.5)->add('k')),
                  failure(fn () => client(timeout: 3600)->add('k')),
                  $hitd->remember('r', 60, fn () => 'computed')""") == [
        False, None, NOT_RUN, NOT_RUN, "computed"]
    assert daemon.start().call("GET", "k") == b"1"


def test_a_bad_path_is_no_daemon(php, scratch):
    # PHP by itself would cut the longer path down to this one.
    path = str(scratch / "s").ljust(107, "s")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        paths = [f"'{path}'", f"'{path}s'", "''", f"'{scratch}'"]
        assert php(", ".join(f"client(socketPath: {each})->hit('k')" for each in paths)) == [
            True, False, False, False]


def test_the_error_names_the_socket_and_the_cause(php):
    message = php.output("client(socketPath: 'absent.sock', timeout: 0.01)->get('k');")
    assert "hitd at absent.sock: No such file or directory (errno 2); check that it runs" in message


def test_the_error_handler_is_put_back(php):
    code = "$hitd->hit('k'); $hitd->remember('r', 1, fn () => 1); trigger_error('mine');"
    assert php.output(code) == "the error handler ran: mine"


@pytest.mark.parametrize("restart", [crash, lambda daemon: (daemon.stop(), daemon.start())])
def test_the_first_hit_after_a_restart_counts(php, daemon, scratch, restart):
    assert php("$hitd->add('k')") == [1]
    restart(daemon)
    with ThreadPoolExecutor() as pool:
        request = pool.submit(php, """$hitd->hit('k'), $hitd->get('k'), touch('ready'),
                                      await('restarted'), $hitd->hit('k'), $hitd->get('k')""")
        wait_until((scratch / "ready").exists)
        restart(daemon)
        (scratch / "restarted").touch()
        assert request.result() == [True, 2, True, None, True, 3]


def test_a_confirmed_call_waits_out_a_restart(php, daemon, scratch):
    daemon.stop()
    with ThreadPoolExecutor() as pool:
        request = pool.submit(php, "touch('ready'), $hitd->add('k')")
        wait_until((scratch / "ready").exists)
        daemon.start()
        assert request.result() == [True, 1]


def test_a_stuck_daemon_costs_one_wait(php, daemon):
    # A wait for each hit, or one in the second request, would outlast the test.
    setup = """$hitd = client(hitTimeout: 0.1);
               for ($taken = 0; $hitd->hit('k'); ++$taken);
               for ($i = 0; $i < 2000; ++$i) $taken += $hitd->hit('k')"""
    with stuck(daemon):
        taken, = php("$taken", setup)
        assert php("client(hitTimeout: 3600)->hit('k')") == [False]
    assert php("$hitd->get('k'), $hitd->hit('k')") == [taken, True]


def test_a_stuck_daemon_costs_one_timeout_and_its_late_reply_goes_nowhere(php, daemon):
    with stuck(daemon):
        assert php("""failure(fn () => client(timeout: 0.5)->add('k', 100)),
                      failure(fn () => client(timeout: 3600)->add('k'))""") == [
            MAY_HAVE_RUN, NOT_RUN]
    assert_stream_is_sound(php)
    wait_until(lambda: daemon.call("GET", "k") == b"100")


def test_half_a_hit_is_never_continued(scratch, daemon):
    setup = """$hitd = client(hitTimeout: 0.01);
               $hitd->hit('k');
               socket_set_option(socket_import_stream(stream()), SOL_SOCKET, SO_SNDBUF, 1)"""
    with php_worker(scratch, daemon.socket, "-d", "extension=sockets") as php:
        with stuck(daemon):
            assert php("$hitd->hit(str_repeat('k', 16000)), $hitd->hit('k')", setup) == [0, 1]
        assert_stream_is_sound(php)
    wait_until(lambda: daemon.call("GET", "k") == b"2")
    assert daemon.call("DBSIZE") == 2


def test_a_hit_that_is_cut_anywhere_near_its_end_tells_whether_it_counted(scratch, daemon):
    # The least buffer takes the first 2,240 bytes. A SELECT follows each of these hits.
    setup = """$hitd = client(hitTimeout: 0, database: 1);
        foreach (range(2080, 2140) as $length) {
            $hitd->hit('connect');
            socket_set_option(socket_import_stream(stream()), SOL_SOCKET, SO_SNDBUF, 1);
            $counted[$length] = (int) $hitd->hit(str_repeat('k', $length));
            stream() && fclose(stream());
        }"""
    with php_worker(scratch, daemon.socket, "-d", "extension=sockets") as php, stuck(daemon):
        counted, = php("$counted", setup)
    daemon.stop()
    with daemon.start().connect() as client:
        assert client.call("SELECT", 1) == "OK"
        assert client.totals(["k" * int(size) for size in counted]) == list(counted.values())
    assert set(counted.values()) == {0, 1}


def test_a_request_that_dies_in_a_reply(php, client):
    assert client.call("SET", "large", b":1\r\n" * 2_000_000) == "OK"
    output = php.output("""register_shutdown_function(fn () => $hitd->hit('at exit'));
                           ini_set('memory_limit', '4M'); $hitd->owner('large');""")
    assert "Allowed memory size" in output and "Resp.php" in output
    assert php("$hitd->get('at exit')") == [1]
    assert "Resp.php" in php.output("ini_set('memory_limit', '4M'); $hitd->owner('large');")
    assert_stream_is_sound(php)


@pytest.fixture
def ticking(scratch, daemon):
    """Runs a copy of the client that ticks after each statement, where a time limit or a signal
    may also come."""
    package = altered_package(scratch, "strict_types=1", "strict_types=1, ticks=1")
    with php_worker(scratch, daemon.socket, package=package) as worker:
        yield worker


def interrupt(php, tick, action):
    # The claim takes two writes.
    return php.output(f"""$ticks = 0;
        register_tick_function(function () use (&$ticks, $hitd) {{
            if (++$ticks === {tick}) {action};
        }});
        echo $hitd->hit('hits') ? '' : 'missed ';
        echo $hitd->claim('claim{tick}', str_repeat('x', 70000)) ? 'done' : 'taken';""")


def test_a_request_that_dies_at_any_statement(ticking, client):
    for tick in range(1, 1000):
        output = interrupt(ticking, tick, "exit")
        assert ticking("$hitd->hit('after'), $hitd->add('after')") == [True, 2 * tick]
        if output == "done":
            break
    assert 30 < tick < 999
    assert figure(client, "unanswered_errors") == 0


def test_a_signal_handler_may_use_the_client_at_any_statement(ticking, client):
    missed = 0
    for tick in range(1, 1000):
        output = interrupt(ticking, tick, "$hitd->hit('inner') && print('inner ')")
        assert output in ("inner done", "inner missed done", "done")
        missed += "missed" in output
        if output == "done":
            break
    assert 30 < tick < 999
    wait_until(lambda: client.totals(["inner", "hits"]) == [tick - 1, tick - missed])


def test_forked_children_get_their_own_replies(php):
    setup = """$hitd->add('all');
        for ($child = 1; $child <= 3; ++$child) {
            if (pcntl_fork() > 0) continue;
            for ($i = 1; $i <= 50; ++$i) {
                $hitd->hit('all');
                $hitd->add("child$child", $child) === $i * $child || pcntl_exec('/bin/false');
            }
            pcntl_exec('/bin/true');
        }
        for ($i = 1; $i <= 50; ++$i) $hitd->add('parent', 7) === 7 * $i || exit('wrong reply');
        while (pcntl_wait($status) > 0) $status === 0 || exit('wrong reply in a child')"""
    assert php("$hitd->get('all')", setup) == [151]


def test_a_lost_reply_counts_once(scratch, daemon):
    calls = """$hitd->add('k', 5), $hitd->addBounded('b', max: 1), $hitd->claim('c'),
               $hitd->limit('l', 1, '1h')->allowed, $hitd->remember('r', 60, fn () => 'v')"""
    seen = set()

    def lose_each_first_reply(listener):
        while True:
            with listener.accept()[0] as caller, daemon.connect() as hitd:
                while request := caller.recv(4096):
                    hitd.send(request)
                    reply = hitd.socket.recv(4096)
                    if request not in seen:
                        seen.add(request)
                        break
                    caller.sendall(reply)
                    if b"DELEX" in request:
                        return

    path = scratch / "relay.sock"
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(str(path))
        listener.settimeout(PATIENCE_S)
        listener.listen()
        pool.submit(lose_each_first_reply, listener)
        with php_worker(scratch, path) as php:
            assert php(calls) == [5, 1, True, True, "v"]
    assert daemon.call("MGET", "k", "b", "remember-lease:r") == [b"5", b"1", None]


def test_a_writer_name_from_before_a_reboot_is_given_up(php, client):
    writer, = php("'php:' . getmypid() . ':' . fstat(stream())['ino']", "$hitd->get('k')")
    assert client.call("HIT.ONCE", writer, 2**62, "INCR", "k") == 1
    before = figure(client, "total_connections_received")
    assert php("$hitd->add('k'), $hitd->add('k')") == [2, 3]
    assert figure(client, "total_connections_received") == before + 1


def test_a_daemon_with_no_place_left(scratch, start_daemon):
    daemon = start_daemon("--max-connections", 1)
    with php_worker(scratch, daemon.socket) as php:
        with daemon.connect() as holder:
            assert holder.call("PING") == "PONG"
            assert php("failure(fn () => client(timeout: 0.3)->get('k'))") == [NOT_RUN]
        assert php("$hitd->add('k')") == [1]
