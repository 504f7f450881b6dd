"""hit-bench, in runs far too short to say anything about speed."""

import collections
import contextlib
import json
import os
import shutil
import signal
import socketserver
import subprocess
import threading
from pathlib import Path

import pytest

from harness import clean_environment, program, run, wait_until

BRIEFLY = ["--seconds", "0.05"]


def bench(*arguments, **options):
    return run("hit-bench", *arguments, **options)


def bench_json(*arguments):
    done = bench(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def faulty_server(path, fifth_increment):
    """Counts correctly, except that `fifth_increment(totals, key)` handles that one."""
    totals = collections.Counter()
    increments = 0

    def answer(command, *keys):
        nonlocal increments
        if command == b"MGET":
            values = [b"%d" % totals[key] for key in keys]
            return b"*%d\r\n" % len(keys) + b"".join(b"$%d\r\n%s\r\n" % (len(v), v) for v in values)
        increments += 1
        if increments == 5:
            return fifth_increment(totals, keys[0])
        totals[keys[0]] += 1
        return b":%d\r\n" % totals[keys[0]]

    return serving(path, answer)


@contextlib.contextmanager
def serving(path, answer):
    """Replies `answer(*words)` to each request, or hangs up if that is None."""
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while header := self.rfile.readline():
                lines = [self.rfile.readline().strip() for _ in range(2 * int(header[1:]))]
                reply = answer(*lines[1::2])
                if reply is None:
                    return
                self.wfile.write(reply)

    with socketserver.UnixStreamServer(str(path), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield
        finally:
            server.shutdown()


def count_it(totals, key):
    totals[key] += 1
    return b":1\r\n"


def count_another_key(totals, key):
    return count_it(totals, b"bench:0000000001" if key.endswith(b"0") else b"bench:0000000000")


@pytest.mark.parametrize("fault, status, message", [
    pytest.param(count_it, 0, "", id="none"),
    pytest.param(lambda totals, key: b":1\r\n", 1, "1 of 10 totals differ", id="lost"),
    pytest.param(count_another_key, 1, "2 of 10 totals differ", id="wrong key"),
    pytest.param(lambda totals, key: b"-MISCONF full\r\n", 2, "'-MISCONF full'", id="error"),
    pytest.param(lambda totals, key: b":1\r\n:1\r\n", 2, "more replies", id="extra reply"),
    pytest.param(lambda totals, key: None, 2, "cannot read from", id="hang-up"),
])
def test_run_notices_a_faulty_server(scratch, fault, status, message):
    with faulty_server(scratch / "s", fault):
        done = bench("run", "--socket", scratch / "s", "--connections", 1, "--keys", 10,
                     "--distribution", "once")
    assert done.returncode == status, done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("command, reply, status, message", [
    ("set", b"$-1\r\n", 2, "the server replied"),
    ("increx", b"*2\r\n:7\r\n:0\r\n", 2, "the server replied"),
    ("increx", b"*2\r\n:1\r\n:1\r\n", 1, "totals differ"),
    ("limit", b"*3\r\n:1\r\n:999999\r\n:0\r\n", 1, "add up to 1 and not to the 2"),
    ("limit", b"*3\r\n:0\r\n:0\r\n:5\r\n", 2, "only 0 of 1 calls were allowed"),
])
def test_run_notices_a_server_that_only_pretends(scratch, command, reply, status, message):
    others = {b"MGET": b"*1\r\n$-1\r\n", b"DEL": b":0\r\n", b"EXISTS": b":0\r\n"}
    with serving(scratch / "s", lambda name, *_: others.get(name, reply)):
        done = bench("run", "--socket", scratch / "s", "--connections", 1, "--keys", 1,
                     "--distribution", "once", "--command", command)
    assert done.returncode == status and message in done.stderr, done.stderr


@pytest.mark.parametrize("flags", [
    "--connections 1",
    "--pipeline 16 --distribution zipf",
    "--reconnect",
    "--connections 2 --pipeline 30k",  # More than a socket holds.
])
def test_run_reports_the_increments_that_the_server_counted(daemon, client, flags):
    report = bench_json("run", "--socket", daemon.socket, "--keys", 20, *BRIEFLY, *flags.split())
    assert sum(client.totals(f"bench:{i:010}" for i in range(20))) == report["requests"] > 0
    assert report["totals_checked"] == 20
    assert 0 < report["p50_us"] <= report["p99_us"] <= report["p999_us"]


def test_run_allows_for_keys_that_are_already_there(daemon, client):
    client.call("INCRBY", "visits", "7")
    client.call("INCRBY", "k3", "-1000")
    shared = ["run", "--socket", daemon.socket, "--key-prefix", "k", "--key-length", 2]
    bench_json(*shared, "--keys", 5, "--distribution", "once")
    bench_json(*shared, "--keys", 10, "--command", "get", "--pipeline", 8, *BRIEFLY)
    assert client.totals(["visits", "k3", "k4"]) == [7, -999, 1]


@pytest.mark.parametrize("arguments, message", [
    ("compare --rows 50x16", "cannot read the row"),
    ("compare commands --rows 50x16:1k", "choose from get-value"),
    ("compare --keys 0", "not a count"),
    ("compare --peers none --key-length 7", "--key-length"),
    ("compare --peers none --hitd-flags=--no-such-flag", "--no-such-flag"),
])
def test_bad_arguments_are_explained(scratch, arguments, message):
    done = bench(*arguments.split(), "--scratch", scratch)
    assert done.returncode == 2
    assert message in done.stderr
    assert not any(scratch.iterdir())


@pytest.fixture
def redis_server(tmp_path):
    """Redis's checking tool is the server itself when it is run under the server's name."""
    link = tmp_path / "redis-server"
    link.symlink_to(shutil.which("redis-check-rdb"))
    return link


@pytest.mark.parametrize("arguments, rows, figure", [
    ("speed --rows 2x4:100,2x1:1:reconnect", ["2x4:100", "2x1:1:reconnect"], "rate"),
    ("cold", ["50x16 uniform", "50x16 zipf"], "rate"),
    ("isolation", ["hot INCR", "hot GET"], "slowdown"),
    ("transfer", ["import CSV", "import JSON Lines", "import CSV again", "export CSV",
                  "export JSON Lines"], "ms"),
    ("restart", ["clean stop", "kill -9"], "first_answer_ms"),
])
def test_compare_measures_both_servers(scratch, redis_server, arguments, rows, figure):
    report = bench_json("compare", *arguments.split(), "--keys", "2k", "--rounds", 1, *BRIEFLY,
                        "--peers", "redis", "--redis-server", redis_server, "--scratch", scratch)
    assert "--appendfsync always" in " ".join(report["servers"]["redis"]["flags"])
    assert report["servers"]["redis"]["version"].startswith("Redis")
    assert [row["name"] for row in report["rows"]] == rows
    for row in report["rows"]:
        hitd, redis = (row["servers"][name]["median"][figure] for name in ("hitd", "redis"))
        assert row["ratio"] == pytest.approx(hitd / redis if figure == "rate" else redis / hitd)
    assert not any(scratch.iterdir())


def test_compare_commands_leaves_out_a_peer_that_lacks_one(scratch, redis_server):
    report = bench_json("compare", "commands", "--keys", "2k", "--rounds", 1, *BRIEFLY,
                        "--peer-seconds", 0.02, "--peers", "redis", "--redis-server", redis_server,
                        "--scratch", scratch)
    assert (report["seconds"], report["peer_seconds"]) == (0.05, 0.02)
    servers = {row["name"]: list(row["servers"]) for row in report["rows"]}
    assert servers.pop("memcached-incr") == ["hitd"]
    assert servers.pop("increx")[0] == "hitd"  # Redis has it from 8.8 on.
    assert servers == dict.fromkeys(["get-value", "set", "multi", "limit"], ["hitd", "redis"])


def test_queries_are_asked_of_each_server_that_can_answer(scratch, redis_server):
    report = bench_json("compare", "queries", "--keys", "2k", "--rounds", 1, *BRIEFLY,
                        "--redis-server", redis_server, "--scratch", scratch)
    servers = {row["name"]: list(row["servers"]) for row in report["rows"]}
    assert servers.pop("history, 24h by minute") == ["hitd"]
    assert list(servers.values()) == [["hitd", "redis"]] * 9
    assert all(row["servers"]["hitd"]["median"]["queries"] >= 2 for row in report["rows"])


def test_watch_reports_the_share_that_writers_keep(scratch):
    report = bench_json("compare", "watch", "--keys", "2k", "--rounds", 1, *BRIEFLY,
                        "--scratch", scratch)
    figures = report["rows"][0]["servers"]["hitd"]["median"]
    assert figures["kept_percent"] == pytest.approx(
        100 * figures["watched_rate"] / figures["alone_rate"])


def test_history_cost_compares_with_a_hitd_that_keeps_none(scratch):
    report = bench_json("compare", "history-cost", "--keys", "2k", "--rounds", 1, *BRIEFLY,
                        "--scratch", scratch)
    assert report["servers"]["baseline"]["flags"] == ["--no-history", ""]
    assert list(report["rows"][0]["servers"]) == ["hitd", "baseline"]


def test_limit_size_reports_both_limits(scratch):
    report = bench_json("compare", "limit-size", "--rounds", 1, *BRIEFLY, "--scratch", scratch)
    for row, most in zip(report["rows"], [10, 100_000], strict=True):
        figures = row["servers"]["hitd"]["median"]
        assert 1 <= figures["held"] <= most and 0 < figures["log_bytes_per_allowed"] < 200


def test_compare_keeps_the_users_own_settings_from_hitd(scratch):
    done = bench("compare", "--rows", "1x1:1", "--rounds", 1, "--peers", "none", *BRIEFLY,
                 "--scratch", scratch, env=clean_environment(HITD_SYNC="not a mode"))
    assert done.returncode == 0, done.stderr


def test_compare_prints_a_table(scratch):
    done = bench("compare", "memory", "--keys", "2k", "--rounds", 1, "--peers", "none",
                 "--scratch", scratch)
    assert done.returncode == 0, done.stderr
    heading, row = done.stdout.splitlines()[:2]
    assert heading.split()[:3] == ["memory", "server", "bytes/counter"]
    assert row.split()[:3] == ["all", "resident", "hitd"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_server_outlives_compare(scratch, ending):
    command = [program("hit-bench"), "compare", "--peers", "none", "--rows", "1x1:1",
               "--seconds", "600", "--scratch", scratch]
    with subprocess.Popen(command) as compare:
        try:
            wait_until(lambda: any("socket" in files for _, _, files in os.walk(scratch)))
            server = int(Path(f"/proc/{compare.pid}/task/{compare.pid}/children").read_text())
        finally:
            compare.send_signal(ending)
    assert compare.returncode == -ending
    wait_until(lambda: not os.path.exists(f"/proc/{server}/exe"))
    if ending != signal.SIGKILL:
        assert not any(scratch.iterdir())
