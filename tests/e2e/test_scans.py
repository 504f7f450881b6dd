import random

from harness import wait_until
from probes import SMALL_MEMORY, crash, evict_everything, figure, transact


def pages(client, *options):
    cursor = 0
    while cursor != b"0":
        cursor, names = client.call("SCAN", cursor, *options)
        yield names


def count(client, keys):
    assert client.call("HIT.ADD", *(word for key in keys for word in (key, 1))) == "OK"


def test_keys_that_stay_come_once_whatever_happens_between_pages(start_daemon):
    daemon = start_daemon("--compact-every", "10ms")
    staying = [b"%04d" % i for i in range(2000)]
    pick = random.Random(1)
    seen = []
    with daemon.connect() as client, daemon.connect() as writer:
        count(writer, staying[::2] + [b"0500:deleted"])
        assert writer.call("HIT.COMPACT") == "OK"
        count(writer, staying[1::2])
        assert writer.call("DEL", "0500:deleted") == 1
        for number, names in enumerate(pages(client, "COUNT", 50)):
            seen += names
            chosen = pick.sample(staying, 20)
            count(writer, chosen + [key + b":passing" for key in chosen])
            writer.call("DEL", *(key + b":passing" for key in pick.sample(staying, 200)))
            if number % 10 == 9:
                assert writer.call("HIT.COMPACT") == "OK"
    assert [name for name in seen if not name.endswith(b":passing")] == staying
    assert seen == sorted(set(seen))


def test_a_prefix_pattern_visits_only_its_matches(client):
    count(client, [f"{group}:{i}" for group in "az" for i in range(2000)] + ["m:1"])
    assert client.call("HIT.COMPACT") == "OK"
    count(client, ["m:2", "m;"])
    assert list(pages(client, "MATCH", "m:*")) == [[b"m:1", b"m:2"]]
    assert len(list(pages(client, "MATCH", "?;", "COUNT", 1000))) == 5


def test_a_cursor_can_be_resent_until_the_next_is_used(daemon, client):
    count(client, "abcd")
    first, _ = client.call("SCAN", 0, "COUNT", 1)
    assert client.call("SCAN", first, "COUNT", 1)[1] == [b"b"]
    second, names = daemon.call("SCAN", first, "COUNT", 1)
    assert names == [b"b"]
    third, _ = client.call("SCAN", second, "COUNT", 1)
    assert "start again from 0" in client.call("SCAN", first)
    crash(daemon)
    assert "start again from 0" in daemon.call("SCAN", third)


def test_the_oldest_abandoned_cursors_are_forgotten(client):
    count(client, ["a", "b" * 16_000])
    cursors = [cursor for cursor, _ in client.pipeline([("SCAN", 0, "COUNT", 1)] * 300)]
    assert "forgotten" in client.call("SCAN", cursors[0])
    assert client.call("SCAN", cursors[-1]) == [b"0", [b"b" * 16_000]]


def test_expired_keys_are_left_out_before_they_are_reaped(client):
    client.pipeline([("INCR", "total"), ("SET", "late", 1, "EX", 3600), ("SET", "a", 1, "PX", 1)])
    # The reaper rests after this pass, so the next keys stay for a while.
    wait_until(lambda: figure(client, "expired_keys") == 1)
    transact(client, *(("SET", f"k{i}", 1, "PX", 1) for i in range(100)))
    wait_until(lambda: client.call("EXISTS", "k0") == 0)
    assert client.pipeline([("DBSIZE",), ("KEYS", "*"), ("SCAN", 0, "COUNT", 1000)]) == [
        2, [b"late", b"total"], [b"0", [b"late", b"total"]]]


def test_cold_keys_are_listed_without_being_loaded(start_daemon):
    daemon = start_daemon(*SMALL_MEMORY)
    keys = [b"%04d" % i for i in range(1000)]
    count(daemon, keys)
    evict_everything(daemon)
    cold_reads = figure(daemon, "cold_reads")
    assert (daemon.call("KEYS", "*"), daemon.call("DBSIZE")) == (keys, len(keys))
    assert figure(daemon, "cold_reads") == cold_reads
