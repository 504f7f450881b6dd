"""Loads whose exact outcome is known, however often the daemon dies under them."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor


def reconnecting(daemon, stop, converse):
    while daemon.running() or not stop.is_set():
        try:
            with daemon.connect() as client:
                converse(client)
                while not stop.is_set():
                    converse(client)
                return
        except OSError:
            time.sleep(0.002)


class PlainWriter:
    """Never resends, so a total lies between what was acknowledged and what was sent."""

    def __init__(self, name):
        self.key = f"plain:{name}"
        self.sent = self.acknowledged = self.highest = 0

    def converse(self, client):
        self.sent += 20
        client.send(f"INCR {self.key}\n".encode() * 20)
        for _ in range(20):
            total = client.read()
            assert total > self.highest, "an acknowledged total went back"
            self.highest = total
            self.acknowledged += 1

    def check(self, client):
        assert 0 < self.acknowledged <= self.highest <= client.totals([self.key])[0] <= self.sent


class RetryingWriter:
    """Resends through HIT.ONCE, so every total is exact."""

    def __init__(self, name, key_count):
        self.name = name
        self.random = random.Random(name)
        self.key_count = key_count
        self.expected = Counter()
        self.sequence = 0
        self.pending = None

    def converse(self, client):
        if self.pending is None:
            self.sequence += 1
            self.pending = [(f"{self.name}:{self.random.randrange(self.key_count)}",
                             self.random.randint(-5, 9)) for _ in range(30)]
        pairs = [word for pair in self.pending for word in pair]
        assert client.call("HIT.ONCE", self.name, self.sequence, "HIT.ADD", *pairs) == "OK"
        for key, delta in self.pending:
            self.expected[key] += delta
        self.pending = None

    def check(self, client):
        assert self.expected and client.totals(self.expected) == list(self.expected.values())


def kill_at_random(daemon, seed, kills):
    writers = [PlainWriter(0), PlainWriter(1), RetryingWriter("few", 10),
               RetryingWriter("many", 100_000)]
    pause = random.Random(seed)
    stop = threading.Event()
    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(reconnecting, daemon, stop, w.converse) for w in writers]
        try:
            for _ in range(kills):
                time.sleep(pause.uniform(0, 0.15))
                daemon.kill()
                if pause.random() < 0.3:  # And again, somewhere in its recovery.
                    daemon.spawn()
                    time.sleep(pause.uniform(0, 0.04))
                    daemon.kill()
                daemon.start()
        finally:
            stop.set()
        for writer in running:
            writer.result()
    with daemon.connect() as client:
        for writer in writers:
            writer.check(client)
