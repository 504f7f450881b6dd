import itertools
import json
import os
import select
import socket
from pathlib import Path

import pytest

from harness import encode, run, wait_until
from probes import SMALL_MEMORY, figure, memcached_of, on_cold_keys, start_with_memcached
from scraping import AWKWARD_KEYS, METRICS, fetch, key_values, metrics_port, scrape
from test_full_disk import count_until_refused, disk  # noqa: F401


@pytest.fixture
def daemon(start_daemon):
    return start_daemon(*METRICS, "--metrics-prefix", "k:")


def test_metrics_info_and_status_agree(daemon, client):
    for _ in range(3):
        client.pipeline([("MULTI",), *[("INCRBY", f"k:{i}", 2) for i in range(7)], ("EXEC",)])
    assert scrape(daemon)["hitd_log_backlog_bytes"] == figure(client, "log_bytes") > 0
    assert client.call("HIT.COMPACT") == "OK"
    series = scrape(daemon)
    status = json.loads(run("hit", "status", "--json", "--socket", daemon.socket).stdout)
    for metric, field, value in [
            ("hitd_increments_total", "total_increments", 21),
            ("hitd_batch_changes_count", "batches", 3),
            ("hitd_batch_changes_sum", "batched_changes", 21),
            ("hitd_log_backlog_bytes", "log_bytes", 0),
            ("hitd_compactions_total", "compactions", 1),
            ("hitd_compaction_failures_total", "compaction_failures", 0),
            ("hitd_memory_limit_bytes", "maxmemory", 1 << 30),
            ("hitd_writes_refused", "writes_refused", 0)]:
        assert series[metric] == figure(client, field) == status[field] == value, metric
    assert [series[f'hitd_batch_changes_bucket{{le="{le}"}}'] for le in (5, 10)] == [0, 3]
    assert series["hitd_sync_duration_seconds_count"] == status["log_syncs"] >= 3
    assert 0 < status["sync_p50_us"] <= status["sync_max_us"]
    assert status["sync_max_us"] <= series["hitd_sync_duration_seconds_sum"] * 1e6 + 1
    assert series['hitd_keys{database="0"}'] == 7


def test_a_full_disk_shows_everywhere(make_daemon, disk):  # noqa: F811
    daemon = make_daemon(*METRICS, "--metrics-prefix", "k:")
    daemon.data_dir = disk.root / "data"
    with daemon.start().connect() as client:
        client.call("INCRBY", "k:a", 3)
        disk.fill()
        count_until_refused(client, (f"{i:0200}" for i in itertools.count()))
    series = scrape(daemon)
    assert (series["hitd_writes_refused"], key_values(series)) == (1, {b"k:a": 3})
    assert series["hitd_refused_writes_total"] > 0 and series["hitd_compaction_failures_total"] > 0
    status = run("hit", "status", "--socket", daemon.socket)
    assert status.returncode == 2 and "No space left" in status.stderr
    disk.free()
    wait_until(lambda: scrape(daemon)["hitd_writes_refused"] == 0)


def test_a_batch_is_what_one_sync_covers_with_an_interval_too(start_daemon):
    daemon = start_daemon(*METRICS, "--sync", "1h", "--metrics-prefix", "k")
    for _ in range(5):
        daemon.call("INCR", "k")
    series = scrape(daemon)  # Listing the counters syncs.
    assert (series["hitd_batch_changes_count"], series["hitd_batch_changes_sum"]) == (1, 5)


def test_only_live_counters_under_the_prefix_are_shown(daemon, client):
    client.pipeline([("INCRBY", "k:up", 5), ("DECRBY", "k:down", 3), ("INCR", "k:gone"),
                     ("INCR", "other"), ("SET", "k:text", "words"), ("SET", "k:old", 1, "PX", 1),
                     ("HIT.LIMIT", "k:limit", 5, "day"), ("SELECT", 1), ("INCR", "k:elsewhere")])
    wait_until(lambda: daemon.call("GET", "k:old") is None)
    assert key_values(scrape(daemon)) == {b"k:up": 5, b"k:down": -3, b"k:gone": 1}
    client.pipeline([("SELECT", 0), ("HIT.COMPACT",), ("DEL", "k:gone"), ("INCR", "k:up")])
    assert key_values(scrape(daemon)) == {b"k:up": 6, b"k:down": -3}


def test_any_key_has_a_label_of_its_own(daemon, client):
    totals = {key: number for number, key in enumerate(AWKWARD_KEYS, 1)}
    client.pipeline(("INCRBY", key, number) for key, number in totals.items())
    series = scrape(daemon)
    assert key_values(series) == totals
    assert 'hitd_key_value{key="k:café 日本"}' in series


def test_the_cap_is_visible_and_holds_for_each_prefix(start_daemon):
    prefixes = [f"--metrics-prefix={name}" for name in ("a", "a9", "b", "b", "long")]
    daemon = start_daemon(*METRICS, "--metrics-max-series", 3, *prefixes)
    keys = ["a1", "a2", "a3", "a4", "a9", "b1", "b2", "b3", "long" * 200]
    with daemon.connect() as client:
        client.pipeline(("INCR", key) for key in keys)
    scrape(daemon)
    series = scrape(daemon)
    assert sorted(key_values(series)) == b"a1 a2 a3 a9 b1 b2 b3".split()
    assert [series[f'hitd_prefix_capped{{prefix="{name}"}}'] for name in ("a", "a9", "b", "long")
            ] == [1, 0, 0, 1]
    assert daemon.log().count('only the first 3 counters under "a"') == 1


def test_counters_that_left_memory_are_shown(start_daemon):
    daemon = start_daemon(*METRICS, *SMALL_MEMORY, "--metrics-prefix", "k:")
    totals = {b"k:%d" % i: i for i in range(1, 700)}
    with daemon.connect() as client:
        client.pipeline(("INCRBY", *pair) for pair in totals.items())
    with on_cold_keys(daemon):
        assert key_values(scrape(daemon)) == totals


def test_scrapes_cause_no_compaction_and_are_current_behind_a_long_log(start_daemon):
    daemon = start_daemon(*METRICS, "--memory", "256MiB", "--compact-every", "1h",
                          "--metrics-prefix", "k:")
    with daemon.connect() as client:
        client.pipeline([("INCR", "k:a"), ("HIT.COMPACT",)])
        for i in range(12):  # More than a scan reads without compacting.
            client.call("SET", i, bytes(500_000))
        for total in range(2, 6):
            client.call("INCR", "k:a")
            assert key_values(scrape(daemon)) == {b"k:a": total}
        assert figure(client, "compactions") == 1


def test_only_metrics_are_served(daemon):
    port = metrics_port(daemon)
    assert daemon.info()["metrics_address"] == f"127.0.0.1:{port}"
    assert [fetch(port, path)[0] for path in ("/", "/data/lock")] == [404, 404]


def test_a_restart_gets_the_same_port(daemon):
    port = metrics_port(daemon)
    assert fetch(port)[0] == 200
    daemon.flags = ["--metrics", f"localhost:{port}"]
    daemon.kill()
    daemon.start()
    assert fetch(port)[0] == 200


def test_a_taken_port_is_named(make_daemon):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = make_daemon("--metrics", port).refuses_to_start()
    assert f"127.0.0.1:{port}" in said and "already in use" in said


@pytest.mark.parametrize("flags", [
    *[("--metrics", text) for text in (":9478", "65536", "80s", "1,2", "[::1]:80", "a b:80")],
    ("--metrics-prefix", "k:"), (*METRICS, "--metrics-max-series", 0)])
def test_bad_settings_are_refused(make_daemon, flags):
    assert "--metrics" in make_daemon(*flags).refuses_to_start()


def test_without_metrics_there_is_no_port_and_no_wake_up(start_daemon):
    daemon = start_daemon()
    process = Path(f"/proc/{daemon.process.pid}")
    assert daemon.info()["metrics_address"] == ""
    own = {Path(os.path.realpath(link)).name for link in (process / "fd").iterdir()}
    ports = {f"socket:[{line.split()[9]}]" for line in (process / "net/tcp").open()}
    assert not own & ports

    def is_quiet():
        before = (process / "status").read_text().split("voluntary_ctxt_switches", 1)[1]
        select.select([], [], [], 0.5)
        return (process / "status").read_text().split("voluntary_ctxt_switches", 1)[1] == before
    wait_until(is_quiet)


@pytest.mark.parametrize("mode", ["OFF", "SKIP"])
def test_refused_one_way_commands_are_counted_and_a_few_are_logged(daemon, client, mode):
    key = b"bad\n\x1b[2J\xff"
    client.call("SET", key, "words")
    client.send((encode("CLIENT", "REPLY", mode) + encode("INCR", key)) * 1000)
    assert client.call("CLIENT", "REPLY", "ON") == "OK"
    client.call("INCR", key)  # This client hears of it.
    assert scrape(daemon)["hitd_unanswered_errors_total"] == 1000
    lines = [line for line in daemon.log().splitlines() if "one-way" in line]
    assert len(lines) == 10 and "only counted" in lines[-1]
    assert r'incr on "bad\x0a\x1b[2J\xff" in database 0: ERR value is not an integer' in lines[0]


def test_a_refused_noreply_is_logged(make_daemon):
    daemon = start_with_memcached(make_daemon())
    with memcached_of(daemon) as client:
        client.store("set", "motd", b"words")
        client.send(b"incr motd 1 noreply\r\n")
        client.ask("version")
    assert 'on "motd" in database 0: CLIENT_ERROR cannot increment' in daemon.log()
