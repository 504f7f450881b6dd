"""One seeded run of hitd beside a peer. Only hitd is compacted, emptied of keys and restarted."""

import os
import random

import pytest

FLAGS = ("--memory", "64MiB", "--allow-flush")
FILLER_DATABASE = 15
ROUNDS = 12


def seeds(*usual):
    """HITD_SEEDS="7 8" runs those instead."""
    return [int(seed) for seed in os.environ.get("HITD_SEEDS", "").split()] or usual


class Comparison:
    """A protocol's subclass gives connect(), disconnect(), step() and compare_contents()."""

    def __init__(self, daemon, peer_socket, seed):
        self.daemon = daemon
        self.peer_socket = peer_socket
        self.seed = seed
        self.random = random.Random(seed)
        self.history = []

    def run(self, steps_per_round):
        try:
            self.connect()
            self.run_rounds(steps_per_round)
        except (AssertionError, OSError) as problem:
            print(*self.history, sep="\n")
            pytest.fail(f"with HITD_SEEDS={self.seed}, after the commands in the output: {problem}")
        finally:
            self.disconnect()

    def run_rounds(self, steps):
        events = [self.compact, self.kill, self.stop] * ((ROUNDS - 2) // 3) + [self.evict] * 2
        self.random.shuffle(events)
        for event in events:
            for _ in range(steps):
                self.step()
            self.history.append(f"-- {event.__name__}")
            event()
            cold_reads = self.figure("cold_reads")
            for _ in range(self.random.randrange(20)):
                self.step()
            self.compare_contents()
            if event == self.evict:
                assert self.figure("cold_reads") > cold_reads, "no key was read from disk"

    def expect_same(self, request, ours, theirs):
        assert ours == theirs, f"to {request}\n  hitd: {ours}\n  peer: {theirs}"

    def figure(self, name):
        return int(self.daemon.info()[name])

    def compact(self):
        assert self.daemon.call("HIT.COMPACT") == "OK"

    def evict(self):
        """Writes filler until a key that is newer than all the compared ones has left memory."""
        with self.daemon.connect() as filler:
            filler.call("SELECT", FILLER_DATABASE)
            filler.call("SET", "witness", 1)
            filler.call("HIT.COMPACT")
            for batch in range(5):
                for first in range(0, 1024, 64):
                    assert filler.pipeline(("SET", f"{batch}:{first + i}", bytes(1 << 16))
                                           for i in range(64)) == ["OK"] * 64
                cold_reads = self.figure("cold_reads")
                assert filler.call("GET", "witness") == b"1"
                if self.figure("cold_reads") > cold_reads:
                    assert filler.call("FLUSHDB") == "OK"
                    return
        raise AssertionError("the filler pushed nothing out of memory")

    def kill(self):
        self.restart(self.daemon.kill)

    def stop(self):
        self.restart(self.daemon.stop)

    def restart(self, end):
        end()
        self.disconnect()
        self.daemon.start()
        self.connect()
