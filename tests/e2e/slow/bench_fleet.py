"""Measures the figures of docs/fleet.md, and checks the answers that it times.

    HITD_BIN_DIR=build/bin PYTHONPATH=tests/e2e python3 -B tests/e2e/slow/bench_fleet.py
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from clickhouse import Cluster
from fleets import Fleet, ship_words
from harness import Daemon, encode

HOSTS = 3


def increments(counters):
    return b"".join(encode("INCRBY", f"player:{n}:coins", n * 7919 % 100_003 + 1)
                    for n in range(counters))


def apply(daemon, commands):
    subprocess.run(["redis-cli", "-s", daemon.socket, "--pipe"], input=commands, check=True,
                   stdout=subprocess.DEVNULL)


def cpu_s(processes):
    stats = (Path(f"/proc/{each.pid}/stat").read_text().rsplit(")")[-1].split()
             for each in processes)
    return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")


class Bench:
    def __init__(self, cluster, hosts):
        self.servers = [shard.process for shard in cluster.shards]
        self.hosts = hosts
        self.fleet = Fleet([shard.url for shard in cluster.shards],
                           "game" if len(cluster.shards) > 1 else None).init()

    def settle(self):
        """Waits for ClickHouse's merges, and so counts them against the step that caused them."""
        while any(self.fleet.sql("SELECT 1 FROM system.merges", shard)
                  for shard in range(len(self.servers))):
            time.sleep(0.05)

    def measure(self, name, runs, counters=None):
        """`runs` yields the words of each run, once it has prepared for it."""
        daemons = [host.process for host in self.hosts]
        samples = []
        for words in runs:
            before = cpu_s(self.servers), cpu_s(daemons), sum(os.times()[2:4])
            began = time.perf_counter()
            self.fleet.ask(*words)
            elapsed = time.perf_counter() - began
            own = sum(os.times()[2:4])
            self.settle()
            samples.append((elapsed, cpu_s(self.servers) - before[0], cpu_s(daemons) - before[1],
                            own - before[2]))
        elapsed = statistics.median(sample[0] for sample in samples)
        server, daemon, own = (statistics.mean(column) for column in list(zip(*samples))[1:])
        rate = f"{counters / elapsed:,.0f}" if counters else ""
        print(f"| {name} | {elapsed:.3f} | {rate} | {server:.3f} | {daemon:.3f} | {own:.3f} |",
              flush=True)

    def shipments(self, commands, rounds, is_compacted=False):
        for host in self.hosts * rounds:
            if commands:
                apply(host, commands)
            if is_compacted:
                host.call("HIT.COMPACT")
            yield ship_words(host)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--counters", type=int, default=1_000_000, help="on each host")
    parser.add_argument("--shards", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    counters, few = options.counters, options.counters // 100

    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hitd-")))
        cluster = stack.enter_context(Cluster(folder, options.shards))
        hosts = []
        for number in range(HOSTS):
            (folder / str(number)).mkdir()
            hosts.append(Daemon(folder / str(number), "--timezone", "UTC").start())
            stack.callback(hosts[-1].kill)
        bench = Bench(cluster, hosts)
        everything = increments(counters)

        print("| Step | Median s | Counters/s | CPU s: ClickHouse | hitd | hit-fleet |")
        print("|---|---:|---:|---:|---:|---:|")
        bench.measure("First shipment", bench.shipments(everything, 1), counters)
        bench.measure("All counters changed", bench.shipments(everything, options.rounds), counters)
        bench.measure("The same, once hitd has compacted",
                      bench.shipments(everything, options.rounds, is_compacted=True), counters)
        bench.measure(f"{few:,} changed", bench.shipments(increments(few), 5), few)
        bench.measure("None changed", bench.shipments(None, 10))
        for words in (["top"], ["top", "--since", "1h"], ["sum"], ["get", "player:7:coins"]):
            bench.measure(f"`{' '.join(words)}`", [words] * 5)

        top = bench.fleet.ask("top")
        assert top["counters"] == counters
        assert top["sum"] == sum(int(host.call("HIT.SUM", "")) for host in hosts)
        assert [[row["key"].encode(), row["count"]] for row in top["top"]] == [
            [key, HOSTS * total] for key, total in hosts[0].call("HIT.TOP", "", 10)]
        for table in ("total_rows", "history_rows"):
            sizes = [bench.fleet.sql("SELECT sum(bytes_on_disk), sum(rows) FROM system.parts "
                                     f"WHERE active AND table LIKE '{table}%'", shard)[0]
                     for shard in range(options.shards)]
            size, rows = (sum(map(int, column)) for column in zip(*sizes))
            print(f"{table}: {size / rows:.1f} bytes a row on disk")


if __name__ == "__main__":
    main()
