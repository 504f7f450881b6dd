"""hit watch, on a terminal and as a stream."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

import pytest

from harness import PATIENCE_S, program, wait_until
from test_hit_cli import Hit, terminal_environment

LEAVE = "\x1b[?25h\x1b[?1049l"


class Watch:
    """`hit watch` and all that it has printed, on a terminal of its own or in a pipe."""

    def __init__(self, daemon, words, on_terminal):
        self.daemon = daemon
        self.printed = b""
        self.reader, self.device = pty.openpty() if on_terminal else os.pipe()
        if on_terminal:
            self.resize(24, 80)
            self.mode = termios.tcgetattr(self.device)

        def prepare():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            if on_terminal:
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.process = subprocess.Popen(
            [program("hit"), "--socket", daemon.socket, "watch", "--every", "100ms", *words],
            stdin=self.device if on_terminal else subprocess.DEVNULL, stdout=self.device,
            stderr=self.device, env=terminal_environment({"NO_COLOR": "1"}),
            start_new_session=True, preexec_fn=prepare)

    def resize(self, rows, columns):
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def expect(self, pattern, hitting=()):
        """Waits for output after the last match, and meanwhile keeps counters busy."""
        def match():
            for key in hitting:
                self.daemon.call("INCR", key)
            if select.select([self.reader], [], [], 0)[0]:
                self.printed += os.read(self.reader, 65536)
            return re.search(pattern.encode(), self.printed)

        found = wait_until(match)
        self.printed = self.printed[found.end():]
        return found[0].decode()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.reader)
        os.close(self.device)


@pytest.fixture
def start_watch(daemon):
    started = []

    def start(*words, on_terminal=False):
        started.append(Watch(daemon, words, on_terminal))
        return started[-1]

    yield start
    for each in started:
        each.close()


def test_a_stream_has_only_the_prefix(start_watch):
    watch = start_watch("p:", "--json")
    for _ in range(3):
        line = json.loads(watch.expect(r".*\n", hitting=["other", "p:a"]))
        assert line["key"] == "p:a" and line["rate"] > 0 and line["total"] > 0


def test_csv_has_one_heading_and_guards_keys(start_watch):
    watch = start_watch("--csv")
    assert watch.expect(r".*\n") == "time,key,rate,total\n"
    for _ in range(2):
        assert re.fullmatch(r"[-+:T\d]+,'=a,\d+\.\d\d,\d+\n", watch.expect(r".*\n", hitting=["=a"]))


def test_it_ends_after_its_updates_or_its_reader(daemon):
    hit = Hit(daemon.socket)
    assert hit("watch", "--every", "100ms", "--updates", "2") == b""
    with subprocess.Popen([program("hit"), *hit.flags, "watch"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.wait(PATIENCE_S) == 0
    assert b"database 0" in hit.failing("watch", "--db", "1").stderr


@pytest.mark.parametrize("on_terminal", [False, True])
def test_it_outlasts_a_restart(start_watch, daemon, on_terminal):
    watch = start_watch(on_terminal=on_terminal)
    watch.expect("before", hitting=["before"])
    daemon.kill()
    watch.expect("[Rr]etrying")
    daemon.start()
    watch.expect("afterwards", hitting=["afterwards"])


def test_the_view_follows_the_windows_size(start_watch):
    watch = start_watch(on_terminal=True)
    keys = [f"\x1b[2J{'x' * 70}{number}" for number in range(6)]
    watch.expect(r"(?s)TOTAL(.*?\\x1b\[2J){6}", hitting=keys)
    watch.resize(5, 40)
    watch.expect(r"PER SEC  LAST")
    frame = watch.expect(r"(?s)\x1b\[H.*?\x1b\[J", hitting=keys)
    lines = re.sub(r"\x1b\[[HKJ]|\r", "", frame).split("\n")
    assert len(lines) == 5 and max(map(len, lines)) < 40 and "\x1b" not in "".join(lines)


@pytest.mark.parametrize("ending, status", [
    (b"q", 0), (b"\x03", -signal.SIGINT), (signal.SIGTERM, -signal.SIGTERM)])
def test_the_terminal_is_given_back(start_watch, ending, status):
    watch = start_watch(on_terminal=True)
    watch.expect("Waiting for hits")
    assert termios.tcgetattr(watch.device) != watch.mode
    if isinstance(ending, bytes):
        os.write(watch.reader, ending)
    else:
        watch.process.send_signal(ending)
    watch.expect(re.escape(LEAVE))
    assert watch.process.wait(PATIENCE_S) == status
    assert termios.tcgetattr(watch.reader) == watch.mode


def test_ctrl_c_works_while_the_daemon_is_stuck(start_watch, daemon):
    watch = start_watch(on_terminal=True)
    watch.expect("Waiting for hits")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        # Once the frames stop coming, it is waiting for a reply.
        while select.select([watch.reader], [], [], 0.3)[0]:
            os.read(watch.reader, 65536)
        os.write(watch.reader, b"\x03")
        assert watch.process.wait(20) == -signal.SIGINT
    finally:
        daemon.process.send_signal(signal.SIGCONT)
