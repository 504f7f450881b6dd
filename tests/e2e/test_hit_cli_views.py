"""hit history, top and sum against a real daemon."""

import csv
import io
import json
import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from test_hit_cli import INT64_MAX, Hit, run

HOUR = 3600
DAY = 24 * HOUR
PLAIN = {"NO_COLOR": "1", "TZ": "UTC"}


@pytest.fixture
def daemon(start_daemon):
    return start_daemon("--timezone", "UTC", "--no-history", "quiet:", "--keep-days", "200d")


@pytest.fixture
def hit(daemon):
    return Hit(daemon.socket)


def midnight(days_ago):
    return int(time.time()) // DAY * DAY - days_ago * DAY


def give_history(daemon, key, day, counts_by_hour):
    total = sum(counts_by_hour.values())
    hours = " ".join(f"h{day + hour * HOUR}={count}" for hour, count in counts_by_hour.items())
    assert daemon.call("HIT.RESTORE", "NEW", "", 0, key, "value", total, 0, 0,
                       f"{hours} d{day}={total}") == 1


def csv_rows(output):
    return list(csv.reader(io.StringIO(output.decode(), newline="")))


def test_fresh_hits_show_in_every_format(hit):
    hit("add", "a", "1200")
    lines = [line.split(b"\t") for line in hit("history", "a").splitlines()]
    assert len(lines) == 24 and sum(int(count) for _, count in lines) == 1200
    rows = csv_rows(hit("history", "a", "--by", "day", "--csv"))
    assert rows[0] == ["time", "count"] and len(rows) == 31
    answer = json.loads(hit("history", "a", "--since", "90m", "--json"))
    assert (answer["by"], answer["complete"]) == ("minute", True)
    assert answer["to"] - answer["from"] == 91 * 60
    assert sum(bucket["count"] for bucket in answer["buckets"]) == 1200
    assert re.search(r"\d\d:00  1,200  █+", hit.on_terminal("history", "a", env=PLAIN))


def test_today_and_the_labels_follow_the_daemons_zone(start_daemon):
    hit = Hit(start_daemon("--timezone", "Asia/Kathmandu").socket)
    hit("add", "a")
    answer = json.loads(hit("history", "a", "--since", "yesterday", "--until", "today", "--json"))
    start = datetime.fromtimestamp(answer["from"], ZoneInfo("Asia/Kathmandu"))
    assert (start.hour, start.minute, answer["to"] - answer["from"]) == (0, 0, DAY)
    assert answer["buckets"][0]["time"] == start.isoformat()
    assert "(Asia/Kathmandu)" in hit.on_terminal("history", "a", env={"TZ": "UTC"})
    assert "Kathmandu" not in hit.on_terminal("history", "a", env={"TZ": "Asia/Kathmandu"})


def test_days_from_an_earlier_zone_show_their_own_edges(hit, daemon):
    day = midnight(10)
    give_history(daemon, "a", day, {9: 5})
    daemon.stop()
    daemon.flags[daemon.flags.index("UTC")] = "America/Phoenix"
    daemon.start()
    period = ["history", "a", "--by", "day", "--since", f"@{day}", "--until", f"@{day + HOUR}"]
    answer = json.loads(hit(*period, "--json"))
    assert (answer["from"], answer["to"]) == (day, day + DAY)
    shown = hit.on_terminal(*period, env=PLAIN)
    assert re.search(r"17:00 to \S+ 17:00.*\n\n\w+ \S+ 17:00  5", shown)
    hit("add", "a")
    assert hit.on_terminal("history", "a", "--by", "day").count("so far") == 1


def test_an_old_range_gets_the_finest_buckets_that_are_kept(hit, daemon):
    day = midnight(10)
    give_history(daemon, "a", day, {9: 5, 10: 7})
    period = ["--since", f"@{day + 9 * HOUR + 1800}", "--until", f"@{day + 10 * HOUR + 60}"]
    answer = json.loads(hit("history", "a", *period, "--json"))
    assert (answer["by"], [bucket["count"] for bucket in answer["buckets"]]) == ("hour", [5, 7])
    shown = hit.on_terminal("history", "a", *period, "--by", "minute", env=PLAIN)
    assert "unknown  for 31 minutes" in shown and "Try --by hour" in shown

    answer = json.loads(hit("sum", *period, "--json"))
    assert (answer["from"], answer["to"], answer["sum"]) == (day + 9 * HOUR, day + 11 * HOUR, 12)
    assert re.search(r"09:00 to \S+ 11:00\n", hit.on_terminal("top", *period, env=PLAIN))
    piped = run(*hit.flags, "sum", *period)
    assert piped.stdout == b"12\n" and b"Widened to" in piped.stderr


def test_time_past_retention_is_unknown_and_not_zero(hit):
    hit("add", "a", "3")
    lost = ["--since", "400d", "--until", "300d"]
    assert run(*hit.flags, "sum", *lost).stdout == b"unknown\n"
    assert json.loads(hit("sum", *lost, "--json"))["sum"] is None
    assert json.loads(hit("top", *lost, "--json"))["top"] is None
    assert "That period is unknown" in hit.on_terminal("top", *lost)
    partly = json.loads(hit("sum", "--since", "400d", "--json"))
    assert (partly["sum"], partly["complete"]) == (3, False)
    buckets = json.loads(hit("history", "a", "--since", "400d", "--json"))["buckets"]
    assert buckets[0]["count"] is None and buckets[-3]["count"] == 0


def test_an_empty_history_says_why(hit):
    hit("add", "tries", "--ttl", "1h")
    hit("add", "quiet:a")
    hit("set", "seeded", "5000")
    hit("set", "motd", "hello")
    for key, why in [("tries", "has an expiry"), ("quiet:a", "--no-history"), ("motd", "a value"),
                     ("seeded", "total of 5,000"), ("typo", "No such counter")]:
        assert why in json.loads(hit("history", key, "--json"))["note"]
        assert why in hit.on_terminal("history", key, columns=200)
        assert why in run(*hit.flags, "history", key).stderr.decode()
    assert b"database 0" in hit.failing("history", "a", "--db", "1").stderr


def test_top_and_sum_take_totals_or_a_period(hit):
    hit("set", "p:old", "90")
    for key, count in [("p:a", "6"), ("p:b", "4"), ("other", "1000")]:
        hit("add", key, count)
    assert hit("top", "p:", "-n", "2") == b"p:old\t90\np:a\t6\n"
    assert hit("sum", "p:") == b"100\n" and hit("sum") == b"1100\n"
    assert hit("sum", "p:", "--since", "1h") == b"10\n"
    answer = json.loads(hit("top", "p:", "-n", "1", "--since", "1h", "--json"))
    assert (answer["counters"], answer["top"]) == (2, [{"key": "p:a", "count": 6, "share": 0.6}])
    assert hit("top", "none:") == b"" and hit("sum", "none:") == b"0\n"
    assert "No counters" in hit.on_terminal("top", "none:")


def test_delete_keeps_history_unless_told(hit):
    hit("add", "a", "5")
    assert hit("delete", "a") == b"1\n"
    assert hit("sum", "--since", "1h") == b"5\n"
    assert hit("delete", "--history", "a", "--csv") == b"deleted\n0\n"
    assert hit("sum", "--since", "1h") == b"0\n"


def test_sums_past_64_bits_stay_exact(hit):
    for key in "ab":
        hit("add", key, str(INT64_MAX))
    assert int(hit("sum")) == json.loads(hit("top", "--json"))["sum"] == 2 * INT64_MAX
    assert csv_rows(hit("sum", "--csv"))[1][1] == f"'{2 * INT64_MAX}"
    assert "18,446,744,073,709,551,614" in hit.on_terminal("top", columns=40)


def test_keys_stay_text_everywhere(hit):
    keys = ["=1+1", "007", 'a,"b"\n\tc', "\x1b[2J"]
    for count, key in enumerate(reversed(keys), 1):
        hit("add", key, str(count))
    assert [row[0] for row in csv_rows(hit("top", "--csv"))[1:]] == [
        "'=1+1", "'007", keys[2], "'\x1b[2J"]
    assert csv_rows(hit("get", "007", "--csv")) == [["key", "value"], ["'007", "3"]]
    assert [row["key"] for row in json.loads(hit("top", "--json"))["top"]] == keys
    assert hit("top").splitlines()[2:] == [rb'a,"b"\x0a\x09c' + b"\t2", rb"\x1b[2J" + b"\t1"]
    assert b"\x1b" not in hit("list")
    for words in (["top"], ["top", "--csv"], ["sum", keys[3]], ["history", keys[3]]):
        assert "\x1b" not in hit.on_terminal(*words, env=PLAIN)


def test_colour_and_bars_suit_the_terminal(hit):
    hit("add", "привет")
    assert "\x1b[36m█" in hit.on_terminal("top")
    assert "\x1b" not in hit.on_terminal("top", env={"TERM": "dumb"})
    assert re.search("привет .* #+\n", hit.on_terminal("top", env=PLAIN | {"LC_ALL": "C"}))
    assert hit.on_terminal("top", env={"LC_ALL": "de_DE.ISO-8859-1"}).isascii()


def test_a_plain_locale_gets_a_plain_ellipsis(hit):
    key = "k" * 99
    hit("set", key, "v" * 99)
    hit("add", key + "2")
    for words in (["get", key + "2"], ["list"], ["top"], ["history", key]):
        shown = hit.on_terminal(*words, env={"LC_ALL": "C"})
        assert shown.isascii() and "k~k" in shown


@pytest.mark.parametrize("words, message", [
    (["top", "-n", "0"], b"from 1 to 100000"),
    (["top", "--csv", "--json"], b"excludes"),
    (["--csv", "list"], b"no CSV"),
    (["sum", "--since", "soon"], b"--since must be a time"),
    (["watch", "--every", "1m"], b"100ms to 10s"),
])
def test_bad_flags_say_what_is_allowed(hit, words, message):
    assert message in hit.failing(*words).stderr
