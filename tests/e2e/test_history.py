"""History, sums, exports, imports and the feed, as a client sees them."""

import subprocess
import threading
import time

import pytest

from harness import Error, clean_environment, encode, run, wait_until

DAY = 86400
FAR = 4_000_000_000


def gained(client, key, unit="day"):
    now = int(time.time())
    buckets = client.call("HIT.HISTORY", key, unit, now - 3600, now + 60)
    return sum(int(count) for _, count in buckets)


def rows(client):
    found = []
    while page := client.call("HIT.NEXT"):
        assert not isinstance(page, Error), page
        found += page
    return found


def restore(client, key, total, history, mode="NEW"):
    return client.call("HIT.RESTORE", mode, "", 0, key, "value", total, 0, 0, history)


@pytest.fixture
def daemon(start_daemon):
    return start_daemon("--timezone", "UTC", "--allow-flush")


@pytest.fixture(params=["unfolded", "compacted"])
def settle(request, client):
    return lambda: request.param == "compacted" and client.call("HIT.COMPACT")


def test_every_kind_of_integer_increment_is_recorded(start_daemon, scratch):
    daemon = start_daemon("--memcached-socket", scratch / "memcached")
    with daemon.connect() as client:
        client.pipeline([("INCR", "k"), ("INCRBY", "k", 10), ("DECR", "k"), ("HIT.ADD", "k", 100),
                         ("INCREX", "k", "BYINT", 5000, "UBOUND", 1110, "SATURATE"),
                         ("INCREX", "k", "UBOUND", 1), ("HIT.ONCE", "w", 1, "INCRBY", "k", 10000),
                         ("HIT.ONCE", "w", 1, "INCRBY", "k", 10000)])
        with type(client)(scratch / "memcached") as memcached:
            memcached.send(b"incr k 100000\r\n")
            assert memcached.reader.readline() == b"111110\r\n"
        for _ in range(2):
            assert [gained(client, "k", unit) for unit in ("minute", "hour", "day")] == [111110] * 3
            client.call("HIT.COMPACT")


def test_set_and_del_leave_history_and_forget_and_flush_erase_it(client, settle):
    client.pipeline([("INCRBY", "a", 3), ("INCRBY", "b", 4), ("INCRBY", "c", 5)])
    settle()
    client.pipeline([("SET", "a", 100), ("DEL", "b"), ("INCR", "a")])
    assert client.call("HIT.FORGET", "c", "never") == 1
    settle()
    assert client.call("HIT.TOP", "", 9, 0, FAR) == [[b"a", 4], [b"b", 4]]
    assert client.call("HIT.TOP", "", 9) == [[b"a", 101]]
    client.pipeline([("DEL", "a"), ("FLUSHDB",), ("INCR", "b")])
    settle()
    assert client.call("HIT.TOP", "", 9, 0, FAR) == [[b"b", 1]]


def test_prefixes_and_expiries_decide_what_is_recorded(make_daemon, scratch):
    config = scratch / "hitd.conf"
    config.write_text("no-history = tmp:\nhistory = day:\nno-history = junk:\nhistory = tmp:keep\n")
    with make_daemon("--config", config).start().connect() as client:
        keys = ["plain", "tmp:1", "junk:1", "tmp:keep:1", "day:1", "rate:1"]
        client.pipeline([("INCR", key) for key in keys])
        client.pipeline([("EXPIRE", key, 1000) for key in keys[4:]] + [("INCR", k) for k in keys])
        assert [client.call("HIT.RECORDING", key) for key in keys] == [
            "yes", "excluded", "excluded", "yes", "yes", "expiry"]
        assert [gained(client, key) for key in keys] == [2, 0, 0, 2, 2, 0]
        client.call("SELECT", 1)
        assert client.call("HIT.RECORDING", "plain") == "database"
        assert "only database 0" in client.call("HIT.SUM", "", 0, FAR)


def test_rate_limit_keys_leave_nothing(daemon, client):
    for i in range(0, 2000, 100):
        client.pipeline(command for key in range(i, i + 100)
                        for command in [("INCR", key), ("EXPIRE", key, 1000), ("INCR", key)])
    client.call("HIT.COMPACT")
    client.call("HIT.EXPORT", "", "HISTORY")
    assert {row[4] for row in rows(client)} == {b""}


def test_sums_and_tops_take_only_live_counters_and_never_wrap(client, settle):
    most = 2**63 - 1
    client.pipeline([("SET", "p:a", most), ("SET", "p:b", most), ("SET", "p:c", -5),
                     ("SET", "p:text", "x"), ("HIT.LIMIT", "p:limit", 1, "1h"),
                     ("SET", "p:gone", 9, "PX", 1), ("SET", "q", 1), ("SET", b"p:\xff", 0)])
    settle()
    wait_until(lambda: client.call("GET", "p:gone") is None)
    assert client.call("HIT.SUM", "p:") == b"%d" % (2 * most - 5)
    assert client.call("HIT.TOP", "p:", 3, "WITHSUM") == [
        b"%d" % (2 * most - 5), 4, [[b"p:a", most], [b"p:b", most], [b"p:\xff", 0]]]
    assert client.call("HIT.SUM", "none") == b"0"
    client.pipeline([("INCRBY", "w", most), ("DEL", "w")] * 3)
    settle()
    assert client.call("HIT.TOP", "w", 1, 0, FAR) == [[b"w", b"%d" % (3 * most)]]


def test_a_range_is_widened_to_kept_buckets(client, settle):
    now = int(time.time())
    hour, day = (now - 10 * DAY) // 3600 * 3600, (now - 200 * DAY) // DAY * DAY
    restore(client, "k", 12, f"h{hour}=5 d{day}=7 d{hour // DAY * DAY}=5")
    settle()
    assert client.call("HIT.SUM", "", hour + 70, hour + 80, "WITHRANGE") == [
        hour, hour + 3600, b"5"]
    assert client.call("HIT.SUM", "", day + 70, day + 80, "WITHRANGE") == [day, day + DAY, b"7"]
    assert client.call("HIT.SUM", "", 0, 1000, "WITHRANGE") == [None] * 3
    assert client.call("HIT.TOP", "", 1, 0, 1000) is None
    used_from, _, total = client.call("HIT.SUM", "", 0, FAR, "WITHRANGE")
    assert now - 1829 * DAY < used_from < now - 1826 * DAY and total == b"12"
    assert client.call("HIT.HISTORY", "k", "minute", hour, hour + 61) == [
        [hour, None], [hour + 60, None]]
    assert client.call("HIT.HISTORY", "k", "HOUR", hour - 1, hour + 1) == [
        [hour - 3600, 0], [hour, 5]]


@pytest.mark.parametrize("words, problem", [
    (("HIT.HISTORY", "k", "week", 0, 1), "minute, hour or day"),
    (("HIT.HISTORY", "k", "day", 2, 1), "ends before it starts"),
    (("HIT.HISTORY", "k", "day", 1800000000000, 1800000001000), "Unix seconds"),
    (("HIT.HISTORY", "k", "minute", 0, FAR), "100000 buckets"),
    (("HIT.SUM", "", 1), "syntax"), (("HIT.TOP", "", 0), "from 1 to"),
    (("HIT.ACTIVE", "", 1, 0), "milliseconds"), (("HIT.NEXT",), "no export"),
    (("HIT.IMPORT", "NEW", "", 0, "a", 1, "b"), "wrong number"),
    (("HIT.RESTORE", "NEW", "", 0, "a", "value", 1, 0, 0, "x1=2"), "malformed"),
    (("HIT.RESTORE", "ADD", "", 0, "a", "value", 1, 0, 0, "m60=2"), "no history"),
    (("HIT.CHANGES", -1, ""), "not kept")])
def test_a_bad_request_names_its_fault(client, words, problem):
    reply = client.call(*words)
    assert isinstance(reply, Error) and reply.startswith("ERR") and problem in reply
    assert client.call("DBSIZE") == 0


def test_the_offline_tools_keep_history_in_the_daemons_zone(make_daemon, scratch):
    daemon = make_daemon("--timezone", "Asia/Kathmandu").start()
    with daemon.connect() as client:
        restore(client, "old", 1, f"d{int(time.time()) - 30 * DAY}=1")
        client.pipeline([("INCRBY", "k", 2), ("HIT.COMPACT",), ("INCRBY", "k", 3)])
    daemon.kill()
    copies = [make_daemon("--timezone", "Asia/Kathmandu") for _ in range(2)]
    assert run("hit-admin", "backup", "--data-dir", daemon.data_dir,
               copies[0].data_dir).returncode == 0
    subprocess.run(["cp", "-a", daemon.data_dir, copies[1].data_dir], check=True)
    segment = copies[1].segments()[-1]
    segment.with_name("%012d.seg" % (int(segment.stem) + 5)).write_bytes(segment.read_bytes())
    assert run("hit-admin", "repair", "--data-dir", copies[1].data_dir).returncode in (0, 1)
    assert run("hit-compact", "--data-dir", daemon.data_dir).returncode == 0
    for each in (daemon, *copies):
        assert run("hit-admin", "verify", "--data-dir", each.data_dir).returncode == 0
        with each.start().connect() as client:
            assert client.call("HIT.TOP", "", 9, 0, FAR) == [[b"k", 5], [b"old", 1]]
            start, _ = client.call("HIT.HISTORY", "k", "day", DAY * 20000, DAY * 20000 + 1)[0]
            assert start % DAY == DAY - (5 * 60 + 45) * 60


def test_active_counts_the_latest_increments(client):
    client.call("HIT.COMPACT")
    client.pipeline([("INCR", "a:1")] * 3 + [("INCRBY", "a:2", 7), ("SET", "a:3", 99),
                                             ("INCR", "b")])
    from_ms, to_ms, top = client.call("HIT.ACTIVE", "a:", 5, 10000)
    assert top == [[b"a:2", 7], [b"a:1", 3]] and 0 <= to_ms - from_ms <= 10000


def test_an_export_is_one_instant_while_writers_move_counts(daemon, client):
    keys = [f"{i:06}" + "x" * 200 for i in range(15000)]
    for i in range(0, len(keys), 1000):
        client.call("HIT.ADD", *(word for key in keys[i:i + 1000] for word in (key, 1)))
    stop = threading.Event()

    def move():
        with daemon.connect() as writer:
            while not stop.is_set():
                writer.call("HIT.ADD", keys[0], -1, keys[-1], 1)

    mover = threading.Thread(target=move)
    mover.start()
    try:
        assert client.call("HIT.EXPORT", "")[2] == len(keys)
        found = client.call("HIT.NEXT")
        assert len(found) < len(keys) and client.call("HIT.COMPACT") == "OK"
        found += rows(client)
        assert client.call("HIT.SUM", "") == client.call("HIT.SUM", "", 0, FAR) == b"15000"
    finally:
        stop.set()
        mover.join()
    assert [key.decode() for key, _ in found] == keys
    assert sum(total for _, total in found) == len(keys)


def test_exports_are_limited_and_end_with_their_last_page(daemon):
    clients = [daemon.connect() for _ in range(17)]
    clients[0].call("INCR", "k")
    replies = [each.call("HIT.EXPORT", "") for each in clients]
    assert "limit" in replies[16] and not isinstance(replies[15], Error)
    assert rows(clients[0]) == [[b"k", 1]]
    assert not isinstance(clients[16].call("HIT.EXPORT", ""), Error)
    for each in clients:
        each.close()


def test_an_import_is_all_or_nothing_and_records_no_increments(client):
    client.pipeline([("SET", "b", 2, "EX", 1000), ("SET", "t", "text")])
    assert client.call("HIT.IMPORT", "NEW", "", 0, "a", 1, "b", 3) == "CONFLICT 1"
    assert client.call("HIT.IMPORT", "NEW", "", 0, "a", 1, "a", 2) == "CONFLICT 1"
    assert client.call("HIT.IMPORT", "ADD", "", 0, "a", 1, "t", 1) == "CONFLICT 1 not a counter"
    assert client.call("HIT.IMPORT", "ADD", "", 0, "a", 2**63 - 1, "a", 1) == "CONFLICT 1 overflow"
    assert client.call("EXISTS", "a") == 0
    assert client.call("HIT.IMPORT", "NEW", "", 0, "a", 1, "b", 2) == 2
    assert client.call("HIT.IMPORT", "ADD", "", 0, "a", 1, "b", 2, "a", 5) == 3
    assert client.call("HIT.IMPORT", "REPLACE", "", 0, "t", 9) == 1
    assert client.totals("abt") == [7, 4, 9] and client.call("TTL", "b") > 0
    assert client.call("HIT.SUM", "", 0, FAR) == b"0"


def test_a_job_takes_each_row_once_across_a_crash_and_a_flush(daemon):
    assert daemon.call("HIT.IMPORT", "ADD", "job", 0, "a", 1, "b", 1) == 2
    daemon.kill()
    with daemon.start().connect() as client:
        assert client.call("HIT.IMPORT", "ADD", "job", 0, "a", 1, "b", 1) == 2
        assert client.call("HIT.IMPORT", "ADD", "job", 3, "a", 1) == 2
        assert client.call("HIT.IMPORT", "ADD", "job", 2, "a", 10) == 3
        assert client.totals("ab") == [11, 1]
        client.call("FLUSHALL")
        assert client.call("HIT.NOTE", "job") == b"3"
        assert client.pipeline([("HIT.SETNOTE", "job", ""), ("HIT.NOTE", "job")]) == ["OK", None]


def test_the_feed_gives_what_changed_and_else_everything(daemon, client):
    def changes(since):
        _, version, is_full = client.call("HIT.CHANGES", since, "")
        return version, is_full, {row[0].decode(): row[1:] for row in rows(client)}

    def counts(row):
        return sum(int(word.split(b"=")[1]) for word in row[3].split() if word[:1] == b"d")

    client.pipeline([("INCR", key) for key in ("same", "more", "gone", "erased")])
    first, is_full, found = changes(0)
    assert is_full and len(found) == 4
    client.pipeline([("INCR", "more"), ("DEL", "gone"), ("HIT.FORGET", "erased"), ("INCR", "rate")])
    second, is_full, found = changes(first)
    assert not is_full and sorted(found) == ["erased", "gone", "more", "rate"]
    assert found["erased"] == [None, 0, 1, b""] and found["gone"] == [None, 0, 0, b""]
    assert found["more"][:3] == [2, 0, 0] and counts(found["more"]) in (1, 2)
    assert changes(second) == (second, 0, {})
    assert changes(first)[2].keys() == found.keys()
    assert changes(second + 1)[1] == 1
    client.pipeline([("FLUSHDB",), ("INCR", "new")])
    third, is_full, found = changes(second)
    assert is_full and list(found) == ["new"]
    client.pipeline([("HIT.NOCHANGES",), ("INCR", "new"), ("HIT.COMPACT",)])
    assert changes(third)[1] == 1


def test_the_feed_is_bounded(client):
    client.call("INCR", "k")
    _, first, _ = client.call("HIT.CHANGES", 0, "")
    client.pipeline([("INCR", "k"), ("HIT.COMPACT",)] * 250)
    assert client.call("HIT.CHANGES", first, "")[2] == 0
    client.pipeline([("INCR", "k"), ("HIT.COMPACT",)] * 75)
    assert client.call("HIT.CHANGES", first, "")[2] == 1


def test_a_start_keeps_what_it_inherited_for_the_first_shipment(daemon):
    with daemon.connect() as client:
        client.pipeline([("HIT.CHANGES", 0, ""), ("INCRBY", "k", 5)])
    daemon.kill()
    with daemon.start().connect() as client:
        client.pipeline([("INCR", "k"), ("INCR", "own"), ("HIT.COMPACT",), ("HIT.CHANGES", -1, "")])
        assert [row[:2] for row in rows(client)] == [[b"k", 5]]
        client.call("HIT.CHANGES", 0, "")
        assert "not kept" in client.call("HIT.CHANGES", -1, "")


def test_a_name_is_held_until_its_connection_ends(daemon, client):
    with daemon.connect() as holder:
        assert holder.pipeline([("HIT.HOLD", "ship")] * 2) == ["OK"] * 2
        assert client.call("HIT.HOLD", "ship").startswith("BUSY")
    wait_until(lambda: client.call("HIT.HOLD", "ship") == "OK")


def test_a_client_may_leave_during_its_query(daemon, client):
    client.call("INCR", "k")
    for words in [("HIT.SUM", ""), ("HIT.EXPORT", ""), ("HIT.CHANGES", 0, "")]:
        with daemon.connect() as hasty:
            hasty.send(encode(*words) + encode("HIT.NEXT"))
    assert client.call("HIT.SUM", "") == b"1"


def test_history_from_another_zone_counts_once_in_every_range(start_daemon):
    day = int(time.time()) // DAY * DAY - 5 * DAY
    hour = day + 20 * 3600
    with start_daemon("--timezone", "Asia/Tokyo").connect() as client:
        restore(client, "k", 7, f"h{hour}=7 d{day - 200 * DAY}=2 d{day}=7")
        for start in range(day - DAY, hour + 1, 3 * 3600):
            for end in (hour + 3600, hour + 20 * 3600, hour + 50 * 3600):
                assert client.call("HIT.SUM", "", start, end) == b"7"
        assert client.call("HIT.SUM", "", 0, FAR) == b"9"
        assert "future" in restore(client, "j", 1, f"m{day + 10 * DAY}=1")


def test_a_change_of_zone_makes_the_feed_full_once(make_daemon):
    daemon = make_daemon("--timezone", "UTC").start()
    daemon.call("INCR", "k")
    _, version, _ = daemon.call("HIT.CHANGES", 0, "")
    daemon.stop()
    daemon.flags = ["--timezone", "Asia/Tokyo"]
    _, version, is_full = daemon.start().call("HIT.CHANGES", version, "")
    assert is_full and daemon.call("HIT.CHANGES", version, "")[1:] == [version, 0]


def test_a_repair_does_not_bring_back_what_was_flushed_under_an_export(daemon, client):
    client.pipeline([("HIT.ADD", *(word for key in range(5000) for word in (key, 1))),
                     ("HIT.COMPACT",), ("HIT.EXPORT", ""), ("FLUSHDB",), ("INCR", "new"),
                     ("HIT.COMPACT",)])
    daemon.kill()
    for manifest in (daemon.data_dir / "totals").glob("MANIFEST*"):
        manifest.write_bytes(b"x" * 100)
    assert "repaired" in run("hit-admin", "repair", "--data-dir", daemon.data_dir).stdout
    assert daemon.start().call("HIT.TOP", "", 9) == [[b"new", 1]]


def test_flushed_keys_leave_the_disk_once_the_export_has_ended(client):
    client.pipeline([("HIT.ADD", *(word for key in range(9000) for word in (key, 1))),
                     ("HIT.COMPACT",), ("HIT.EXPORT", ""), ("FLUSHDB",), ("HIT.COMPACT",)])
    assert len(rows(client)) == 9000 and client.call("HIT.COMPACT") == "OK"
    assert int(client.info()["totals_bytes"]) < 20000


def test_a_repair_keeps_history_when_the_state_is_damaged(daemon, client):
    client.pipeline([("INCRBY", "k", 3), ("HIT.COMPACT",)] * 8)
    daemon.stop()
    newest = max((daemon.data_dir / "totals").glob("*.sst"))
    data = bytearray(newest.read_bytes())
    data[data.index(b"\xffstate") + 40] ^= 1
    newest.write_bytes(data)
    assert "history" in run("hit-admin", "repair", "--data-dir", daemon.data_dir).stdout
    found = daemon.start().call("HIT.SUM", "", 0, FAR)
    assert found == b"24"


def test_a_range_that_two_threads_share_counts_each_key_once(client):
    keys = [f"page:/{i * 7919 % 30000}/" + "x" * 60 for i in range(30000)]
    for i in range(0, len(keys), 5000):
        client.call("HIT.ADD", *(word for n in range(i, i + 5000) for word in (keys[n], n)))
    client.pipeline([("INCR", "a"), ("INCR", "z"), ("HIT.COMPACT",)])
    client.call("HIT.ADD", *(word for key in keys[::3] for word in (key, 1)))
    totals = [n + (n % 3 == 0) for n in range(len(keys))]
    ranked = sorted(([key.encode(), n] for key, n in zip(keys, totals)),
                    key=lambda row: (-row[1], row[0]))
    assert client.call("HIT.TOP", "page:", 50, "WITHSUM") == [
        b"%d" % sum(totals), len(keys), ranked[:50]]
    assert client.call("HIT.SUM", "") == b"%d" % (sum(totals) + 2)


def test_the_systems_zone_is_named_or_refused(make_daemon):
    for given, name in [("Asia/Tokyo", b"Asia/Tokyo"), (":/usr/share/zoneinfo/CET", b"CET"),
                        ("UTC0", b"UTC")]:
        assert make_daemon(env=clean_environment(TZ=given)).start().call("HIT.ZONE") == name
    assert "--timezone" in make_daemon(env=clean_environment(TZ="CET-1CEST")).refuses_to_start()
