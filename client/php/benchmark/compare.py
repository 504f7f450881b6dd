"""Compares ways of counting from PHP. `tools/dev bench-php` fetches what it needs and runs it."""

import argparse
import http.client
import json
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent
WAYS = ("none", "hitd", "append", "phpredis", "mariadb")
CONNECTIONS = 64
START_TIMEOUT_S = 60


def output_of(*command):
    return subprocess.check_output(list(map(str, command)), text=True)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def await_socket(process, path):
    deadline = time.monotonic() + START_TIMEOUT_S
    while not path.exists():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"{process.args[0]} did not start")
        time.sleep(0.05)


class Servers:
    """The example on page.php, Redis and MariaDB, each on its default durability."""

    def __init__(self, stack, mysql_extensions):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.folder.chmod(0o711)
        self.appended = self.folder / "api:shop"
        self.appended.touch()
        self.appended.chmod(0o666)
        self.mysql_flags = [f"-dextension={mysql_extensions}/{name}.so"
                            for name in ("mysqlnd", "mysqli")]
        self.start_redis(stack)
        self.start_mariadb(stack)
        self.start_example(stack)

    def start_redis(self, stack):
        path = self.folder / "redis.sock"
        await_socket(stack.enter_context(running(
            "redis-server", "--port", 0, "--unixsocket", path, "--unixsocketperm", 666,
            "--dir", self.folder, stdout=subprocess.DEVNULL)), path)

    def start_mariadb(self, stack):
        path, data, setup = (self.folder / name for name in ("mariadb.sock", "mariadb", "init.sql"))
        data.mkdir()
        setup.write_text("""CREATE DATABASE game;
            CREATE TABLE game.counters (name VARBINARY(64) PRIMARY KEY, total BIGINT NOT NULL);
            INSERT INTO game.counters VALUES ('api:shop', 0);\n""")
        # It heeds the user only when it is started as root, and then insists on one.
        await_socket(stack.enter_context(running(
            "mariadbd", "--no-defaults", "--user=root", "--skip-networking", "--skip-grant-tables",
            f"--datadir={data}", f"--socket={path}", f"--init-file={setup}",
            stderr=subprocess.DEVNULL)), path)

    def start_example(self, stack):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        example = stack.enter_context(running(
            HERE.parent / "example" / "run", "--port", self.port, "--script", "benchmark/page.php",
            "--", "-dextension=igbinary", "-dextension=redis", *self.mysql_flags,
            f"-dbenchmark.folder={self.folder}", stdout=subprocess.PIPE))
        greeting = example.stdout.readline() or sys.exit("the example did not start")
        self.example_folder = Path(greeting.split()[-1])
        self.hitd_socket = self.example_folder / "hitd" / "hitd.sock"

    def total(self, way):
        if way == "append":
            return self.appended.stat().st_size
        if way == "mariadb":
            return int(output_of("php", "-n", *self.mysql_flags, "-r", """
                echo (new mysqli('localhost', 'root', '', 'game', 0, $argv[1]))
                    ->query('SELECT total FROM counters')->fetch_column();
                """, self.folder / "mariadb.sock"))
        path = self.hitd_socket if way == "hitd" else self.folder / "redis.sock"
        return int(output_of("redis-cli", "-s", path, "INCRBY", "api:shop", 0))

    def check_totals(self):
        """Every request in the access log must have been counted."""
        time.sleep(0.5)  # For the requests that wrk left behind.
        log = (self.example_folder / "access.log").read_text()
        for way in WAYS[1:]:
            if (total := self.total(way)) != (logged := log.count(f"way={way}")):
                sys.exit(f"{way} counted {total} of {logged} requests")


def in_turns(ways, rounds):
    """Each round starts with another way, so that none always follows the same one."""
    return [ways[(turn + i) % len(ways)] for turn in range(rounds) for i in range(len(ways))]


def print_table(title, columns, rows):
    print(f"\n{title}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def print_costs(title, times_ns):
    append = median(times_ns["append"])
    print_table(title, ["Way", "Time", "Of the append"],
                [[way, f"{median(times) / 1000:.2f} µs", f"{median(times) / append:.2f}"]
                 for way, times in times_ns.items()])


def measure_loop(servers, options):
    print_costs("One count in a loop", json.loads(output_of(
        "php", "-n", HERE / "loop.php", servers.hitd_socket, servers.folder / "loop",
        options.rounds)))


def measure_first_call(servers, options):
    times_ns = {"append": [], "new and hit": [], "autoload.php, new and hit": []}
    visitor = http.client.HTTPConnection("127.0.0.1", servers.port)
    for way in in_turns(("append", "hitd"), options.rounds):
        for _ in range(300):
            visitor.request("GET", f"/shop?way={way}&timed")
            spent = json.load(visitor.getresponse())
            if way == "append":
                times_ns["append"].append(spent["all"])
            else:
                times_ns["new and hit"].append(spent["all"] - spent["loading"])
                times_ns["autoload.php, new and hit"].append(spent["all"])
    print_costs("The first count of a php-fpm request", times_ns)


def measure_requests(servers, options):
    work = f"&work={options.work}" if options.work else ""
    rates = {way: [] for way in options.ways}
    for way in in_turns(options.ways, options.rounds):
        report = output_of("wrk", "-t1", f"-c{CONNECTIONS}", f"-d{options.seconds}s",
                           f"http://127.0.0.1:{servers.port}/shop?way={way}{work}")
        if "Non-2xx" in report or "Socket errors" in report:
            sys.exit(f"requests failed with {way}:\n{report}")
        rates[way].append(float(re.search(r"Requests/sec:\s*(\S+)", report)[1]))
    # Each run is set against the uncounted one of its own round, which cancels slow drift.
    print_table("Requests a second", ["Way", "Median", "Range", "Of the uncounted rate"], [
        [way, f"{median(runs):,.0f}", f"{min(runs):,.0f} to {max(runs):,.0f}",
         f"{median(run / base for run, base in zip(runs, rates['none'])):.1%}"]
        for way, runs in rates.items()])


def main():
    parts = {"loop": measure_loop, "first-call": measure_first_call, "requests": measure_requests}
    parser = argparse.ArgumentParser(prog="tools/dev bench-php", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--ways", nargs="+", choices=WAYS[1:], default=WAYS[1:],
                        help="what `requests` compares with no counting")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--seconds", type=int, default=1, help="the length of each run of wrk")
    parser.add_argument("--work", type=int, default=0, metavar="KIB",
                        help="makes each of wrk's requests also hash this much")
    parser.add_argument("--mysql-extensions", required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rounds < 1 or options.seconds < 1:
        parser.error("--rounds and --seconds must be at least 1")
    options.ways = list(dict.fromkeys(["none", *options.ways]))
    with ExitStack() as stack:
        servers = Servers(stack, options.mysql_extensions)
        for part in dict.fromkeys(options.parts):
            parts[part](servers, options)
        servers.check_totals()


if __name__ == "__main__":
    main()
