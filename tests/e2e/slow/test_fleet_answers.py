"""What the fleet answers. Every statement runs on two shards of 18.16 and on a current release."""

import base64
import json
import time
from pathlib import Path

import pytest

from clickhouse import Cluster, current_clickhouse
from fleets import Fleet, count, days_ago, name_of, plant_history
from harness import run, wait_until

INT64_MAX = 2**63 - 1
HOUR, DAY = 3600, 86400


@pytest.fixture(scope="module", params=["18.16", "current"])
def urls(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clickhouse")
    if request.param == "current":
        with current_clickhouse(folder) as url:
            yield [url]
    else:
        with Cluster(folder, 2) as cluster:
            yield [shard.url for shard in cluster.shards]


@pytest.fixture
def fleet(urls):
    return Fleet(urls, "game").init()


@pytest.fixture
def start_host(start_daemon):
    return lambda *flags, zone="UTC": start_daemon("--timezone", zone, *flags)


def buckets_of(answer):
    return {each["start"]: each["count"] for each in answer["buckets"] if each["count"] != 0}


def test_one_host_reads_as_hit_does(fleet, start_host):
    host = start_host()
    count(host, a=5, b=7, c=7, d=-2, e=0)
    plant_history(host, "old", {days_ago(1) + 90: 3, days_ago(1) + HOUR: 4})
    fleet.ship(host)
    yesterday = ["--since", f"@{days_ago(1)}", "--until", f"@{days_ago(1) + 2 * HOUR - 10}"]
    for words in (["get", "a", "missing"], ["sum"], ["top", "-n", "3", "--csv"], ["top", "--json"],
                  ["sum", *yesterday, "--json"], ["top", *yesterday, "--json"],
                  ["history", "old", *yesterday], ["history", "old", *yesterday, "--by", "day"]):
        expected = run("hit", "--socket", host.socket, *words).stdout
        assert expected
        answer = fleet.run(*words).stdout
        assert answer.replace(',"silent_hosts":[],"partial_hosts":[]', "") == expected, words


def test_hosts_add_up_or_stay_apart(fleet, start_host):
    hosts = one, two = start_host(), start_host()
    count(one, a=1, b=10)
    count(two, a=20, c=5)
    for host in hosts:
        assert fleet.ship(host) == {"full": True, "counters": 2, "buckets": 6}
    fleet.check_equals(*hosts)
    assert fleet.run("top").stdout == "a\t21\nb\t10\nc\t5\n"
    assert fleet.run("top", "--since", "1h", "-n", 2).stdout == "a\t21\nb\t10\n"
    assert fleet.run("top", "--by-host", "-n", 2).stdout == "host1\ta\t20\nhost0\tb\t10\n"
    assert fleet.run("get", "b", "--by-host").stdout == "host0\tb\t10\nhost1\tb\t0\n"
    assert fleet.run("sum", "--by-host").stdout == "host0\t11\nhost1\t25\n"
    buckets = fleet.ask("history", "a", "--by-host")["buckets"]
    assert [(b["host"], b["count"]) for b in buckets if b["count"]] == [("host0", 1), ("host1", 20)]
    assert fleet.sql("SELECT host, lag_s < 60, is_retired FROM hitd.hosts ORDER BY host") == [
        ["host0", "1", "0"], ["host1", "1", "0"]]

    count(one, a=1)
    assert fleet.ship(one) == {"full": False, "counters": 1, "buckets": 3}
    assert fleet.ship(one) == {"full": False, "counters": 0, "buckets": 0}
    assert fleet.get("a") == [22]


def test_keys_are_any_bytes(fleet, start_host):
    host = start_host()
    keys = [b"", b"'; DROP TABLE total_rows; --", b"\\", b"a\0b", b"a\tb\n", b"%", b"\xff",
            b"\xff\xff\x01", b"\xfe\xff", b"\xfe\xff\x00", "счёт".encode(), b"k" * 16384]
    for number, key in enumerate(keys, 1):
        host.call("INCRBY", key, number)
    fleet.ship(host)
    fleet.check_equals(host)
    typed = [key for key in keys if b"\0" not in key]
    assert fleet.get(*typed) == [keys.index(key) + 1 for key in typed]
    for prefix in (b"'", b"\\", b"%", b"_", b"a", b"\xff", b"\xfe\xff", b"\xff\xff"):
        assert fleet.ask("sum", "--", prefix)["sum"] == sum(
            number for number, key in enumerate(keys, 1) if key.startswith(prefix))
    listed = [base64.b64decode(row["key_base64"]) if "key_base64" in row else row["key"].encode()
              for row in fleet.ask("top", "-n", 100)["top"]]
    assert listed == keys[::-1]
    host.call("HIT.FORGET", *keys)
    fleet.ship(host)
    assert (fleet.totals(), fleet.history()) == ({}, {})


def test_sums_pass_64_bits(fleet, start_host):
    for host in start_host(), start_host():
        count(host, big=INT64_MAX, less=INT64_MAX - 1, low=-INT64_MAX, carry=2**32 - 1)
        host.call("SET", "big", 0)
        count(host, big=INT64_MAX)
        fleet.ship(host)
    expected = {"big": 2 * INT64_MAX, "less": 2 * INT64_MAX - 2, "carry": 2**33 - 2,
                "low": -2 * INT64_MAX}
    assert fleet.get(*expected) == list(expected.values())
    top = fleet.ask("top")
    assert [(row["key"], row["count"]) for row in top["top"]] == list(expected.items())
    assert top["sum"] == fleet.ask("sum")["sum"] == sum(expected.values())
    assert fleet.ask("sum", "big", "--since", "1h")["sum"] == 4 * INT64_MAX


def test_deletes_expiry_and_erasing_arrive(fleet, start_host):
    host = start_host("--allow-flush")
    count(host, kept=1, deleted=2, text=3, erased=4, lapsing=5, redone=6)
    fleet.ship(host)
    host.call("DEL", "deleted")
    host.call("SET", "text", "no number")
    host.call("HIT.FORGET", "erased", "redone")
    count(host, redone=1)
    host.call("PEXPIRE", "lapsing", 1500)
    assert not fleet.ship(host)["full"]
    assert fleet.get("deleted", "text", "erased", "redone") == [0, 0, 0, 1]
    assert fleet.ask("sum", "deleted", "--since", "1h")["sum"] == 2
    # Nothing is shipped meanwhile.
    wait_until(lambda: fleet.get("lapsing") == [0] and b"lapsing" not in fleet.totals())
    fleet.check_equals(host)

    host.call("FLUSHDB")
    count(host, fresh=1)
    assert fleet.ship(host)["full"]
    fleet.check_equals(host)


def test_a_changed_prefix_replaces_the_old_one(fleet, start_host):
    host = start_host()
    count(host, a1=1, a2=2, b1=4)
    for prefix in ("a", "b", "", "a1"):
        assert fleet.ship(host, "--prefix", prefix)["full"]
        fleet.check_equals(host, prefix=prefix)


def test_a_host_whose_prefix_leaves_out_what_is_asked_is_named(fleet, start_host):
    def partial_hosts(*words):
        result = fleet.run(*words, "--json")
        answer = json.loads(result.stdout)
        named = (answer[0] if words[0] == "get" else answer)["partial_hosts"]
        assert ("--prefix" in result.stderr) == bool(named)
        return [each["host"] for each in named]

    fleet.ship(start_host(), "--prefix", "page:")
    for words in (["top"], ["sum", "page:a"], ["get", "page:a"], ["history", "page:a"]):
        assert partial_hosts(*words) == [], words
    for words in (["top", "user:"], ["get", "page:a", "page"], ["history", "signups"]):
        assert partial_hosts(*words) == ["host0"], words
    fleet.ship(start_host())
    assert (partial_hosts("sum"), partial_hosts("sum", "page:")) == (["host0"], [])


def test_a_resend_keeps_what_the_host_has_let_go(fleet, start_host):
    host = start_host()
    then = int(time.time()) // 60 * 60 - 5 * HOUR
    for key in ("kept", "erased"):
        plant_history(host, key, {then: 3})
    fleet.ship(host)
    host.stop()
    host.flags += ["--keep-minutes", "1h"]
    host.start()
    assert host.call("HIT.HISTORY", "kept", "minute", then, then + 60) == [[then, None]]
    host.call("HIT.FORGET", "erased")
    fleet.ship(host)
    minute = ["--since", f"@{then}", "--until", f"@{then + 60}"]
    for _ in range(2):
        fleet.ship(host, "--full")
        top = fleet.ask("top", *minute)
        assert (top["from"], top["to"], top["sum"], top["counters"]) == (then, then + 60, 3, 1)

    # Minutes that left a host before it first shipped are unknown, and not zero.
    late = start_host("--keep-minutes", "1h")
    plant_history(late, "kept", {then: 10})
    fleet.ship(late)
    assert buckets_of(fleet.ask("history", "kept", *minute, "--by", "minute")) == {then: None}
    wider = fleet.ask("sum", *minute)
    assert (wider["to"] - wider["from"], wider["sum"]) == (HOUR, 13)


def test_zones_give_a_right_answer_or_a_refusal(fleet, start_host):
    midnight = days_ago(10)
    hits = {midnight - 10 * HOUR: 1, midnight - HOUR: 2, midnight + HOUR: 4,
            midnight + 20 * HOUR: 8}
    for host, offset in ((start_host(), 0), (start_host(zone="Asia/Tokyo"), 9 * HOUR)):
        plant_history(host, "k", hits, offset)
        fleet.ship(host)
    days = ["history", "k", "--by", "day", "--since", "20d"]
    assert buckets_of(fleet.ask(*days)) == {midnight - DAY: 6, midnight: 24}
    tokyo = midnight - 9 * HOUR
    assert buckets_of(fleet.ask(*days, "--zone", "Asia/Tokyo")) == {
        tokyo - DAY: 2, tokyo: 12, tokyo + DAY: 16}
    assert fleet.ask("sum", "--since", f"@{midnight}")["sum"] == 24
    for words in (["sum", "--since", "200d"], ["history", "k", "--since", "200d"]):
        refused = fleet.run(*words)
        assert (refused.returncode, refused.stdout) == (2, "")
        assert "Asia/Tokyo, UTC" in refused.stderr

    # Its hours start on the half hour, so only minutes are shared now.
    india = start_host(zone="Asia/Kolkata")
    count(india, k=100)
    fleet.ship(india)
    assert fleet.ask("sum", "--since", "1d")["sum"] == 100
    assert "--timezone" in fleet.run(*days).stderr


def test_days_from_before_a_change_of_zone_are_not_misread(fleet, start_host):
    host = start_host(zone="Asia/Tokyo")
    plant_history(host, "k", {days_ago(5) - HOUR: 1, days_ago(200): 2}, 9 * HOUR)
    host.stop()
    host.flags = ["--timezone", "UTC"]
    host.start()
    fleet.ship(host)
    assert buckets_of(fleet.ask("history", "k", "--by", "day", "--since", "9d")) == {days_ago(6): 1}
    assert "different time zones" in fleet.run("sum", "--since", "300d").stderr


def test_a_silent_host_is_flagged_everywhere(fleet, start_host):
    assert fleet.run("status").returncode == 1
    host = start_host()
    count(host, a=1)
    fleet.ship(host)
    assert [row["state"] for row in fleet.ask("status")] == ["current"]
    impatient = ["--silent-after", "500ms"]
    wait_until(lambda: fleet.run("status", *impatient).returncode == 1)
    assert fleet.run("status", *impatient).stdout.startswith("host0\tsilent\t")
    for words in (["get", "a"], ["sum"], ["top"], ["history", "a"]):
        result = fleet.run(*words, *impatient, "--json")
        assert result.returncode == 0 and "host0 (silent for" in result.stderr
        answer = json.loads(result.stdout)
        assert (answer[0] if words[0] == "get" else answer)["silent_hosts"][0]["host"] == "host0"

    fleet.ask("retire", name_of(host))
    assert [row["state"] for row in fleet.ask("status", *impatient)] == ["retired"]
    assert fleet.get("a") == [1]
    fleet.ship(host)
    assert [row["state"] for row in fleet.ask("status")] == ["current"]


def test_pruning_frees_rows_and_changes_no_answer(fleet, start_host):
    fleet.init("--keep-minutes", "30d")
    host = start_host("--keep-minutes", "30d")
    plant_history(host, "k", {days_ago(20): 1, days_ago(1): 2})
    count(host, deleted=1, expired=1, unlisted=1)
    fleet.ship(host)
    host.call("DEL", "unlisted")
    fleet.ship(host, "--full")
    host.call("DEL", "deleted")
    host.call("PEXPIRE", "expired", 300)
    fleet.ship(host)
    fleet.init("--keep-minutes", "5d")
    assert "piling up" in fleet.run("status").stderr
    assert fleet.ask("prune") == {"partitions": 1, "totals": 1}
    assert fleet.run("status").stderr == ""

    def only_the_live_total_is_left():
        wait_until(lambda: not any(fleet.sql("SELECT 1 FROM system.mutations WHERE NOT is_done", n)
                                   for n in range(len(fleet.urls))))
        fleet.ask("prune", "--dead-for", "1s")
        return fleet.sql("SELECT DISTINCT key FROM hitd.total_rows") == [["k"]]

    wait_until(only_the_live_total_is_left)
    assert fleet.totals() == {b"k": 3}
    # A longer retention does not turn the dropped minutes into zeros.
    fleet.init("--keep-minutes", "30d")
    answer = fleet.ask("sum", "--since", f"@{days_ago(20)}", "--until", f"@{days_ago(20) + 60}")
    assert (answer["to"], answer["sum"]) == (days_ago(20) + HOUR, 1)


def test_a_server_may_stand_alone(urls, start_host):
    fleet = Fleet(urls[:1])
    host = start_host()
    count(host, a=1)
    assert "hit-fleet init" in fleet.try_ship(host).stderr
    assert "knows no cluster" in fleet.run("init", "--cluster", "other").stderr
    fleet.init()
    fleet.ship(host)
    fleet.init()
    fleet.check_equals(host)
    assert fleet.ask("prune") == {"partitions": 0, "totals": 0}
    assert "already set up" in fleet.run("init", "--cluster", "game").stderr


def test_the_documented_sql_for_dashboards(fleet, start_host):
    host = start_host()
    count(host, **{"signups": 3, "page:a": 1, "page:b": 2})
    fleet.ship(host)
    page = (Path(__file__).parents[3] / "docs" / "fleet.md").read_text()
    statements = page.split("```sql")[1].split("```")[0].split(";")[:-1]
    minutes, largest, silent = map(fleet.sql, statements)
    assert [value for _, value in minutes] == ["3"]
    assert (largest, silent) == ([["page:b", "2"], ["page:a", "1"]], [])
