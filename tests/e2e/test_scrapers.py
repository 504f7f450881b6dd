"""Scrapers, whose threads run beside the event loop."""

import os
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from harness import PATIENCE_S
from scraping import METRICS, key_values, metrics_port, scrape


def descriptors(daemon):
    return len(os.listdir(f"/proc/{daemon.process.pid}/fd"))


def test_scrapers_beside_writers_see_totals_that_only_rise(start_daemon):
    daemon = start_daemon(*METRICS, "--metrics-prefix", "k:", "--compact-every", "20ms")
    daemon.call("INCR", "k:a")

    def watch(_):
        return [key_values(scrape(daemon))[b"k:a"] for _ in range(10)]

    with ThreadPoolExecutor(3) as pool, daemon.connect() as client:
        watchers = [pool.submit(watch, i) for i in range(3)]
        while not all(watcher.done() for watcher in watchers):
            total = client.pipeline([("INCR", "k:a")] * 50)[-1]
    for watcher in watchers:
        assert watcher.result() == sorted(watcher.result()) and watcher.result()[-1] <= total


def test_slow_scrapers_hold_few_descriptors_and_do_not_delay_a_stop(start_daemon):
    daemon = start_daemon(*METRICS)
    port = metrics_port(daemon)
    assert daemon.call("HIT.COMPACT") == "OK"
    before = descriptors(daemon)
    with ExitStack() as stack:
        slow = [stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                for _ in range(100)]
        for each in slow:
            each.sendall(b"GET /metr")
        assert select.select(slow, [], [], PATIENCE_S)[0], "none was timed out"
        assert descriptors(daemon) <= before + 12
        assert daemon.call("INCR", "k:a") == 1
        daemon.stop()
