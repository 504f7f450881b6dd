import random

import pytest

from harness import wait_until
from workloads import kill_at_random


@pytest.mark.parametrize("sync", ["always", "100ms"])
def test_killed_at_random_under_load_and_compaction(start_daemon, sync):
    kill_at_random(start_daemon("--sync", sync, "--compact-every", "15ms"), seed=1, kills=10)


def test_a_delete_outlives_a_crash(daemon, client):
    client.pipeline([("INCR", "gone"), ("INCRBY", "anew", 9), ("HIT.COMPACT",),
                     ("DEL", "gone", "anew"), ("INCR", "anew")])
    for _ in range(2):
        daemon.kill()
        assert daemon.start().call("MGET", "gone", "anew") == [None, b"1"]
        assert daemon.info()["db0"].startswith("keys=1,")
        assert daemon.call("HIT.COMPACT") == "OK"


def test_more_keys_than_memory(start_daemon):
    daemon = start_daemon("--memory", "64MiB")
    keys = [b"%06d" % i + b"-" * 2000 for i in range(20_000)]
    expected = dict.fromkeys(keys, 1)
    dice = random.Random(2)
    with daemon.connect() as client:
        for i in range(0, len(keys), 1000):
            client.pipeline(("INCR", key) for key in keys[i:i + 1000])
        wait_until(lambda: int(client.info()["keys_in_memory"]) < len(keys))
        for _ in range(20):
            chosen = dice.sample(keys, 500)
            doomed, raised = chosen[:100], chosen[100:]
            assert client.call("DEL", *doomed) == sum(expected[key] > 0 for key in doomed)
            assert client.pipeline(("INCR", key) for key in raised) == [
                expected[key] + 1 for key in raised]
            expected |= dict.fromkeys(doomed, 0) | {key: expected[key] + 1 for key in raised}
        assert int(client.info()["cold_reads"]) > 1000
    daemon.kill()
    with daemon.start().connect() as client:
        assert client.totals(keys) == list(expected.values())
        assert client.info()["db0"].startswith(f"keys={sum(map(bool, expected.values()))},")
