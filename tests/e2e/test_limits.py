from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from harness import Error, clean_environment, encode, wait_until
from probes import SMALL_MEMORY, crash, figure, on_cold_keys, transact

HOUR_MS = 3_600_000


def limit(client, words):
    return client.call("HIT.LIMIT", *words.split())


def test_denials_and_peeks_are_not_counted(client):
    assert limit(client, "k 2 1h PEEK") == [1, 2, 0]
    assert client.call("EXISTS", "k") == 0
    assert [limit(client, "k 2 1h") for _ in range(2)] == [[1, 1, 0], [1, 0, 0]]
    logged = figure(client, "log_bytes")
    for words in ["k 2 1h", "k 2 1h PEEK"]:
        allowed, remaining, retry_after_ms = limit(client, words)
        assert (allowed, remaining) == (0, 0) and 0 < retry_after_ms <= HOUR_MS
    assert figure(client, "log_bytes") == logged
    assert limit(client, "k 3 1h") == [1, 0, 0]


def test_and_counts_all_or_none(client):
    assert limit(client, "ann 1 1h AND all 2 2h") == [1, 0, 0]
    assert limit(client, "ann 1 1h AND all 2 2h")[0] == 0
    assert limit(client, "bob 5 1h AND all 2 2h") == [1, 0, 0]
    assert limit(client, "cy 5 1h AND all 2 2h")[0] == 0
    assert client.call("EXISTS", "cy") == 0
    assert HOUR_MS < limit(client, "ann 1 1h AND all 2 2h")[2] <= 2 * HOUR_MS


def test_cost_fits_whole_or_not_at_all(client):
    assert limit(client, "k 10 1h COST 7") == [1, 3, 0]
    assert limit(client, "k 10 1h COST 4")[:2] == [0, 3]
    assert limit(client, "k 10 1h COST 3") == [1, 0, 0]


def test_max_may_change(client):
    assert limit(client, "k 5 1h COST 4") == [1, 1, 0]
    assert limit(client, "k 2 1h")[:2] == [0, 0]
    assert limit(client, "k 9 1h") == [1, 4, 0]


def test_a_changed_window_judges_the_events_that_are_kept(client):
    assert limit(client, "k 1 1h") == [1, 0, 0]
    assert limit(client, "k 1 3h")[2] > 2 * HOUR_MS
    assert client.call("PTTL", "k") > 2 * HOUR_MS
    wait_until(lambda: limit(client, "k 1 20ms PEEK") == [1, 1, 0])
    assert limit(client, "k 1 1h")[0] == 0


def test_it_expires_by_itself_and_del_resets_it(client):
    assert limit(client, "brief 1 20ms AND long 1 1h") == [1, 0, 0]
    wait_until(lambda: figure(client, "expired_keys") == 1)
    assert client.call("DEL", "brief", "long") == 1
    assert limit(client, "brief 1 20ms AND long 1 day") == [1, 0, 0]


def test_each_error_names_its_cause_and_counts_nothing(client):
    assert client.pipeline([("HIT.LIMIT", "sliding", 5, "1h"), ("INCR", "total")]) == [[1, 4, 0], 1]
    for words, cause in {
        "AND sliding 5 day": "between a sliding and a calendar window",
        "AND new 5 1h": "named twice",
        "AND total 5 1h": "WRONGTYPE",
        "AND k 2 1h COST 3": "COST is above max",
        "COST 0": "COST must be",
        "AND k 0 1h": "max must be",
        "AND k 1.5 1h": "max must be",
        "AND k 5 60": "not a window",
        "AND k 5 0s": "not a window",
        "AND k 5 3651d": "not a window",
        "AND k 5 year": "not a window",
        "AND k 5": "syntax error",
        "COST": "syntax error",
        "ZONE Mars/Olympus": "not a time zone",
        " ".join(f"AND k{i} 5 1h" for i in range(64)): "limit of 64 keys",
    }.items():
        reply = limit(client, f"new 5 1h {words}")
        assert isinstance(reply, Error) and cause in reply, words
    assert client.call("KEYS", "*") == [b"sliding", b"total"]
    assert client.call("INCR", "sliding").startswith("WRONGTYPE")
    assert limit(client, "sliding 5 1h PEEK") == [1, 4, 0]


def period_end_ms(now_ms, window, zone):
    now = datetime.fromtimestamp(now_ms // 1000, ZoneInfo(zone))
    today = now.replace(hour=0, minute=0, second=0)
    end = {"minute": now.replace(second=0) + timedelta(minutes=1),
           "hour": now.replace(minute=0, second=0) + timedelta(hours=1),
           "day": today + timedelta(days=1),
           "week": today + timedelta(days=7 - now.weekday()),
           "month": (today.replace(day=1) + timedelta(days=32)).replace(day=1)}[window]
    return int(end.timestamp()) * 1000


@pytest.mark.parametrize("flags, options, zone", [
    ([], [], "Asia/Tokyo"),
    (["--timezone", "Asia/Kolkata"], [], "Asia/Kolkata"),
    (["--timezone", "Asia/Kolkata"], ["ZONE", "Asia/Kathmandu"], "Asia/Kathmandu")])
def test_calendar_windows_end_in_the_right_zone(start_daemon, flags, options, zone):
    with start_daemon(*flags, env=clean_environment(TZ="Asia/Tokyo")).connect() as client:
        for window in ["minute", "hour", "day", "week", "month"]:
            attempt = ("HIT.LIMIT", window, 1, window, *options)
            # A transaction sees one instant, so no period can end within it.
            (seconds, micros), first, second = transact(client, ("TIME",), attempt, attempt)
            now_ms = int(seconds) * 1000 + int(micros) // 1000
            assert first == [1, 0, 0]
            assert second == [0, 0, period_end_ms(now_ms, window, zone) - now_ms]


def test_an_unknown_timezone_stops_the_start(make_daemon):
    assert "not a time zone" in make_daemon("--timezone", "Mars/Olympus").refuses_to_start()


def test_it_survives_crashes_compactions_and_eviction(start_daemon):
    daemon = start_daemon(*SMALL_MEMORY)
    remaining = iter(reversed(range(1000)))

    def count_some():
        for _ in range(30):
            assert limit(daemon, "k 1000 1h") == [1, next(remaining), 0]

    count_some()
    crash(daemon)
    count_some()
    assert daemon.call("HIT.COMPACT") == "OK"
    count_some()
    crash(daemon)
    with on_cold_keys(daemon):
        count_some()
    crash(daemon)
    count_some()


def test_a_call_logs_no_more_under_a_large_max(client):
    def bytes_of_the_last_call(key, most):
        request = encode("HIT.LIMIT", key, most, "1h")
        for done in range(0, most - 1, 500):
            count = min(500, most - 1 - done)
            client.send(b"CLIENT REPLY OFF\r\n" + request * count + b"CLIENT REPLY ON\r\n")
            assert client.read() == "OK"
        assert client.call("HIT.COMPACT") == "OK"
        assert limit(client, f"{key} {most} 1h") == [1, 0, 0]
        return figure(client, "log_bytes")

    # Larger numbers take a few more bytes, but fewer than one more event would.
    assert 0 < bytes_of_the_last_call("a", 100_000) < bytes_of_the_last_call("b", 10) + 16


def test_a_resent_attempt_gets_its_first_answer(daemon):
    attempt = ("HIT.ONCE", "gift:1", 1, "HIT.LIMIT", "a", 1, "1h", "AND", "b", 5, "1h")
    assert daemon.call(*attempt) == [1, 0, 0]
    crash(daemon)
    assert daemon.call(*attempt) == [1, 0, 0]
    assert limit(daemon, "b 5 1h PEEK") == [1, 4, 0]
