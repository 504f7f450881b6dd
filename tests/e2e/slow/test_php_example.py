"""The example game API under real nginx and php-fpm. `tools/dev peers` fetches them."""

import json
import os
import pwd
import re
import signal
import socket
import subprocess
import time
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path

import pytest

from harness import PATIENCE_S, Connection, wait_until
from php_worker import PACKAGE

RUN = PACKAGE / "example" / "run"
ENDPOINTS = ("shop", "gift", "join", "stats", "unknown")
KEYS = [f"api:{endpoint}" for endpoint in ENDPOINTS]
# Mostly the shop. New players and invites keep coming, so that a restart meets open limits.
LOAD = """
local n = 0
request = function()
  n = n + 1
  local id = math.floor(n / 120)
  if n % 200 == 0 then return wrk.format("GET", "/nowhere") end
  if n % 20 == 1 then return wrk.format("POST", "/players/" .. id .. "/gifts") end
  if n % 20 == 2 then return wrk.format("POST", "/invites/" .. id .. "/seats") end
  return wrk.format("GET", "/shop")
end
"""


class Example:
    def __init__(self, process, port):
        self.process = process
        self.port = port
        self.folder = Path(process.stdout.readline().split()[-1])

    def ask(self, method, path):
        visitor = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            visitor.request(method, path)
            response = visitor.getresponse()
            return response.status, json.load(response)
        finally:
            visitor.close()

    def pid(self, name):
        return int(wait_until((self.folder / f"{name}.pid").read_text))

    def log(self):
        """The endpoint, status, method and path of each request."""
        text = (self.folder / "access.log").read_text()
        return [line.split() for line in text[:text.rfind("\n") + 1].splitlines()]

    def serve(self, requests):
        wanted = len(self.log()) + requests
        wait_until(lambda: len(self.log()) >= wanted)

    def end_hitd(self, how):
        old = self.pid("hitd")
        os.kill(old, how)
        wait_until(lambda: self.pid("hitd") != old
                   and "is listening" in (self.folder / "hitd.log").read_text())

    def totals(self, keys):
        with Connection(self.folder / "hitd" / "hitd.sock") as hitd:
            return hitd.totals(keys)


@pytest.fixture
def example():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # In this zone it is about noon, so that no day ends in a test.
    zone = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
    with subprocess.Popen([RUN, "--port", str(port)], stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"HITD_TIMEZONE": zone}) as process:
        try:
            yield Example(process, port)
        finally:
            process.terminate()


def user_of(pid):
    uid = re.search(r"Uid:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return pwd.getpwuid(int(uid)).pw_name


def children_of(pid):
    return subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True,
                          check=False).stdout.split()


def still_running(pids):
    return [pid for pid in pids if Path(f"/proc/{pid}").exists()]


def drive(example, scratch, endings):
    """Ends hitd in each of these ways under load, and returns the access log."""
    script = scratch / "load.lua"
    script.write_text(LOAD)
    with subprocess.Popen(["wrk", "-t1", "-c16", "-d600s", "-s", script,
                           f"http://127.0.0.1:{example.port}"], stdout=subprocess.DEVNULL) as wrk:
        try:
            for how in endings:
                example.serve(2000)
                example.end_hitd(how)
            example.serve(2000)
        finally:
            wrk.terminate()
    # On a reload, nginx's old workers end once they have answered and logged all their requests.
    workers = children_of(example.pid("nginx"))
    os.kill(example.pid("nginx"), signal.SIGHUP)
    wait_until(lambda: not still_running(workers))
    # A clean stop applies the hits that are still in a socket.
    example.end_hitd(signal.SIGTERM)
    return example.log()


def test_the_rules_of_the_game(example):
    assert [example.ask("POST", "/players/7/gifts") for _ in range(4)] == [
        *((201, {"gifts_left": left}) for left in (2, 1, 0)),
        (429, {"error": "no more gifts today"})]
    assert example.ask("POST", "/players/8/gifts")[0] == 201
    assert [example.ask("POST", "/invites/abc/seats")[0] for _ in range(5)] == [201] * 4 + [409]
    assert [example.ask("GET", path)[0] for path in ("/shop", "/players/7/gifts")] == [200, 404]
    wait_until(lambda: example.totals(KEYS) == [1, 5, 5, 0, 1])
    assert example.ask("GET", "/stats") == (200, dict(zip(KEYS, (1, 5, 5, 1, 1))))


def test_users_and_cleaning_up(example):
    workers = wait_until(lambda: children_of(example.pid("php-fpm")))
    me = pwd.getpwuid(os.geteuid()).pw_name
    expected = ["www-data", "nobody"] if me == "root" else [me, me]
    wait_until(lambda: [user_of(pid) for pid in (workers[0], example.pid("hitd"))] == expected)

    second = subprocess.run([RUN, "--port", str(example.port)], capture_output=True, text=True,
                            timeout=PATIENCE_S, check=False)
    assert second.returncode == 2 and "Address already in use" in second.stderr

    servers = [*workers, *children_of(example.process.pid)]
    example.process.terminate()
    example.process.wait(PATIENCE_S)
    assert not example.folder.exists()
    assert still_running(servers) == []


def assert_limits_are_exact(example, log):
    assert {status for _, status, _, _ in log} == {"200", "201", "404", "409", "429"}
    tries = Counter(path for _, _, method, path in log if method == "POST")
    granted = Counter(path for _, status, _, path in log if status == "201")
    assert granted == {path: min(n, 3 if "gifts" in path else 4) for path, n in tries.items()}
    seats = {f"seats:{path.split('/')[2]}": n for path, n in granted.items() if "seats" in path}
    assert example.totals(seats) == list(seats.values())


def logged_counts(log):
    counts = Counter(endpoint for endpoint, *_ in log)
    assert set(counts) <= set(ENDPOINTS)
    return [counts[endpoint] for endpoint in ENDPOINTS]


def test_counts_match_the_access_log_across_restarts(example, scratch):
    log = drive(example, scratch, [signal.SIGTERM] * 3)
    assert example.totals(KEYS) == logged_counts(log)
    assert_limits_are_exact(example, log)


def test_a_kill_loses_only_one_way_hits_and_counts_none_twice(example, scratch):
    log = drive(example, scratch, [signal.SIGKILL] * 3)
    lost = [logged - total for logged, total in zip(logged_counts(log), example.totals(KEYS))]
    # Each of four workers can have a full socket, and as much again that is read but not written.
    assert min(lost) >= 0 and sum(lost) <= 3 * 4 * 2 * 300
    assert_limits_are_exact(example, log)
