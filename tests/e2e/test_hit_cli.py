"""The hit program against a real daemon."""

import base64
import fcntl
import json
import os
import pty
import random
import signal
import socket
import struct
import subprocess
import termios
import tty

import pytest

from harness import PATIENCE_S, program, wait_until

INT64_MAX = 2**63 - 1


def run(*args, stdin=b"", **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([program("hit"), *args], input=stdin, timeout=PATIENCE_S, **options)


def terminal_environment(variables=None):
    return {**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **(variables or {})}


class Hit:
    """Runs hit against one socket."""

    def __init__(self, path):
        self.flags = ["--socket", str(path)]

    def __call__(self, *args, **options):
        done = run(*self.flags, *args, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def failing(self, *args, **options):
        done = run(*self.flags, *args, **options)
        assert done.returncode == 2
        return done

    def refused(self, *args, **options):
        done = run(*self.flags, *args, **options)
        assert done.returncode == 1
        return done

    def totals(self, *keys):
        return [int(line) for line in self("get", "--", *keys).splitlines()]

    def streaming(self):
        return subprocess.Popen(
            [program("hit"), *self.flags, "add", "-", "--json"], bufsize=0,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            # A test run in the background of a script inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def on_terminal(self, *args, columns=80, stdin=subprocess.DEVNULL, env=None):
        screen, device = pty.openpty()
        tty.setraw(device)
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        subprocess.run([program("hit"), *self.flags, *args], stdin=stdin, stdout=device,
                       stderr=device, env=terminal_environment(env), check=True,
                       timeout=PATIENCE_S)
        os.write(device, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += os.read(screen, 4096)
        os.close(device)
        os.close(screen)
        return shown[:-1].decode()


@pytest.fixture
def hit(daemon):
    return Hit(daemon.socket)


@pytest.fixture
def listener(scratch):
    """A socket that the test answers itself, for what a healthy daemon never does."""
    with socket.socket(socket.AF_UNIX) as server:
        server.settimeout(PATIENCE_S)
        server.bind(str(scratch / "s"))
        server.listen()
        yield server


def answered_with(listener, reply, *args):
    """Runs hit, reads its request, sends `reply` and hangs up."""
    command = [program("hit"), "--socket", listener.getsockname(), *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with listener.accept()[0] as peer:
            peer.recv(4096)
            peer.sendall(reply)
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def bulk(text):
    return b"$%d\r\n%s\r\n" % (len(text), text)


def test_add_get_delete(hit):
    assert hit("add", "a") == b"1\n"
    assert hit("add", "a", "010") == b"11\n"
    assert hit("add", "b", "-5") == b"-5\n"
    assert hit("get", "a", "never", "b") == b"11\n0\n-5\n"
    assert hit("delete", "a", "never") == b"1\n"
    assert hit.totals("a", "b") == [0, -5]


@pytest.mark.parametrize("amount", ["1.5", "1e3", "0x10", "1,000", "", str(INT64_MAX + 1)])
def test_a_bad_amount_counts_nothing(hit, amount):
    assert b"whole number" in hit.failing("add", "a", amount).stderr
    assert hit.totals("a") == [0]


def test_overflow_changes_nothing(hit):
    assert json.loads(hit("add", "a", str(INT64_MAX), "--json")) == {"key": "a", "total": INT64_MAX}
    error = json.loads(hit.failing("--json", "add", "a").stdout)
    assert "overflow" in error["error"] and error["in_doubt"] is False
    assert hit.totals("a") == [INT64_MAX]


def test_keys_reach_the_daemon_as_typed(hit):
    keys = ["[a,b]", "{}", "++", "%%", "", "get", "-5", "a b", "\x1fa", "a\nb"]
    for total, key in enumerate(keys, start=1):
        hit("add", key, str(total))
    hit("add", "--", "--json", "99")
    assert json.loads(hit("get", "--json", *keys, "--", "--json")) == [
        *({"key": key, "total": total} for total, key in enumerate(keys, start=1)),
        {"key": "--json", "total": 99}]


def test_json_keeps_a_key_that_is_not_utf8(hit):
    key = b"caf\xe9"
    assert base64.b64decode(json.loads(hit("add", key, "--json"))["key_base64"]) == key


def test_more_keys_than_one_request_holds(hit):
    keys = [str(number) for number in range(20_000)]
    assert hit("add", "-", stdin="\n".join(keys).encode()) == b"20000\n"
    assert hit.totals(*keys) == [1] * len(keys)
    assert json.loads(hit("delete", "--json", *keys)) == {"deleted": len(keys)}


@pytest.mark.parametrize("args", [
    [], ["frobnicate"], ["add"], ["get"], ["delete"], ["add", "a", "1", "2"], ["add", "-", "2"],
    ["get", "a", "--nonsense"], ["status", "extra"], ["get", "a", "--socket", ""]])
def test_usage_errors(scratch, args):
    done = Hit(scratch / "none").failing(*args, "--json")
    assert b"--help" in done.stderr
    assert "--help" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("subcommand", [
    [], ["add"], ["set"], ["limit"], ["get"], ["list"], ["delete"], ["status"]])
def test_help_has_examples(subcommand):
    done = run(*subcommand, "--help")
    assert done.returncode == 0 and b"Example" in done.stdout


def test_version_is_the_daemons(hit):
    version = json.loads(hit("status", "--json"))["hitd_version"]
    assert hit("--version").decode() == f"hit {version}\n"


def test_a_failed_write_to_stdout_is_an_error(hit):
    with open("/dev/full", "wb") as full:
        assert b"cannot write to stdout" in hit.failing("get", "a", stdout=full).stderr
    closed = hit.failing("get", "a", preexec_fn=lambda: os.close(1))
    assert b"cannot write to stdout" in closed.stderr


def test_no_daemon_says_where_it_looked(scratch):
    done = Hit(scratch / "none").failing("get", "a")
    assert done.stdout == b""
    assert bytes(scratch / "none") in done.stderr and b"Start one with `hitd`" in done.stderr


def test_permission_denied_says_how_to_get_access(listener):
    os.chmod(listener.getsockname(), 0)
    # Without these capabilities root obeys a file's mode like anyone else.
    as_anyone = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_anyone, program("hit"), "get", "a", "--socket",
                           listener.getsockname()], capture_output=True, timeout=PATIENCE_S)
    assert done.returncode == 2 and b"--socket-group" in done.stderr


def test_the_environment_names_the_socket(daemon):
    assert run("add", "a", env={**os.environ, "HITD_SOCKET": str(daemon.socket)}).stdout == b"1\n"


def test_a_stale_socket_does_not_hide_a_live_one(daemon, scratch):
    with socket.socket(socket.AF_UNIX) as stale:
        (scratch / "r").mkdir()
        stale.bind(str(scratch / "r/hitd.sock"))
    (scratch / "s/hitd").mkdir(parents=True)
    (scratch / "s/hitd/hitd.sock").symlink_to(daemon.socket)
    environment = {**os.environ, "HITD_SOCKET": "", "XDG_RUNTIME_DIR": str(scratch / "r"),
                   "XDG_STATE_HOME": str(scratch / "s")}
    status = json.loads(run("status", "--json", env=environment).stdout)
    assert status["socket"] == str(daemon.socket)


def test_a_lost_reply_is_reported_as_in_doubt(listener):
    done = answered_with(listener, b"", "add", "a", "--json")
    assert done.returncode == 2 and json.loads(done.stdout)["in_doubt"] is True


def test_a_terminal_gets_an_aligned_and_harmless_table(hit):
    hit("add", "привет", "1234567")
    assert hit.on_terminal("get", "привет", "你好", "\x1b[2J", "/a/very/long/path", columns=22) == (
        "KEY              TOTAL\n"
        "привет       1,234,567\n"
        "你好                 0\n"
        "\\x1b[2J              0\n"
        "/a/ve…/path          0\n")
    assert hit.on_terminal("get", "\x9b", "--json") == '[{"key":"\\u009b","total":0}]\n'


def test_a_terminal_gets_a_progress_bar_that_is_erased(hit, scratch):
    (scratch / "keys").write_text("a\n" * 1000)
    with open(scratch / "keys") as keys:
        shown = hit.on_terminal("add", "-", stdin=keys)
    assert "Counting [" in shown and shown.endswith("\r\x1b[KCounted 1,000 hits.\n")


def test_status(hit, daemon):
    hit("add", "a")
    status = json.loads(hit("status", "--json"))
    assert (status["keys"], status["sync"], status["writes_refused"]) == (1, "always", False)
    assert None not in status.values()
    plain = dict(line.split("\t") for line in hit("status").decode().splitlines())
    assert plain.keys() == status.keys() and plain["data_dir"] == str(daemon.data_dir)
    assert "accepted, synced before each reply" in hit.on_terminal("status")


def test_status_fails_while_writes_are_refused(listener):
    info = b"hitd_version:1\r\nwrites_refused:1\r\nrefusal_cause:the disk is full\r\n"
    done = answered_with(listener, bulk(info), "status", "--json")
    assert done.returncode == 2 and b"the disk is full" in done.stderr
    assert json.loads(done.stdout)["writes_refused"] is True


def test_status_tells_another_server_from_hitd(listener):
    done = answered_with(listener, bulk(b"redis_version:7.0.0\r\n"), "status")
    assert done.returncode == 2 and b"is not hitd" in done.stderr


def test_lines_as_windows_saves_them(hit):
    done = hit("add", "-", "--json", stdin="a\r\n\r\nb\r\na".encode("utf-8-sig"))
    assert json.loads(done) == {"hits": 3, "lines_counted": 4, "lines_in_doubt": 0}
    assert b"UTF-16" in hit.failing("add", "-", stdin="a\r\n".encode("utf-16")).stderr
    assert hit.totals("a", "b") == [2, 1]


def test_the_longest_keys_fill_many_requests(hit):
    keys = [b"%016384d" % number for number in range(200)]
    assert hit("add", "-", stdin=b"\n".join(keys)) == b"200\n"
    assert hit.totals(keys[0], keys[-1]) == [1, 1]


def test_an_overlong_line_says_where_to_resume(hit):
    error = hit.failing("add", "-", stdin=b"a\na\n" + b"x" * 16385 + b"\na\n").stderr
    assert b"line 3 is too long" in error and b"tail -n +3" in error
    assert hit.totals("a") == [2]


def test_an_open_stream_counts_promptly_and_outlives_a_restart(hit, daemon):
    with hit.streaming() as stream:
        stream.stdin.write(b"a\n")
        wait_until(lambda: hit.totals("a") == [1])
        daemon.stop()
        daemon.start()
        stream.communicate(b"a\n", timeout=PATIENCE_S)
    assert stream.returncode == 0 and hit.totals("a") == [2]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ships_the_whole_lines_read(hit, number):
    with hit.streaming() as stream:
        stream.stdin.write(b"a\na\nunfinis")
        wait_until(lambda: fcntl.ioctl(stream.stdin, termios.FIONREAD, bytes(4)) == bytes(4))
        stream.send_signal(number)
        stdout, _ = stream.communicate(timeout=PATIENCE_S)
    assert stream.returncode == -number and json.loads(stdout)["lines_counted"] == 2
    assert hit.totals("a", "unfinis") == [2, 0]


def test_a_lost_batch_is_reported_as_in_doubt(listener):
    with Hit(listener.getsockname()).streaming() as stream:
        with listener.accept()[0] as peer:
            for lines, reply in [(b"a\nb\n", b"+OK\r\n"), (b"c\nd\ne\n", b"")]:
                stream.stdin.write(lines)
                peer.recv(4096)
                peer.sendall(reply)
        stdout, stderr = stream.communicate(timeout=PATIENCE_S)
    assert stream.returncode == 2 and b"Lines 3 to 5 are in doubt" in stderr
    report = json.loads(stdout)
    assert (report["lines_counted"], report["lines_in_doubt"]) == (2, 3)


def write_access_log(path, line_count):
    """A few busy pages, and a tail of rare ones too long for one batch."""
    chance = random.Random(1)
    with open(path, "w", encoding="utf-8") as log:
        for _ in range(line_count):
            page = chance.choice([
                "/", "/api/login", f"/статьи/{int(chance.paretovariate(1))}",
                f"/items?id={chance.randrange(20_000)}&tags=[a,b]"])
            log.write(f'192.0.2.{chance.randrange(256)} - - [02/Jan/2027:15:04:05 +0000] '
                      f'"GET {page} HTTP/1.1" 200 {chance.randrange(9999)} "-" "curl/8.0"\n')


def test_an_access_log_matches_sort_uniq_across_a_crash_and_a_compaction(hit, daemon, scratch):
    write_access_log(scratch / "access.log", 200_000)
    paths = subprocess.check_output(["cut", "-d", " ", "-f7", scratch / "access.log"])
    counted = subprocess.check_output("LC_ALL=C sort | LC_ALL=C uniq -c", shell=True, input=paths)
    expected = {key: int(count) for count, key in map(bytes.split, counted.splitlines())}

    def check():
        assert dict(zip(expected, hit.totals(*expected))) == expected
        assert json.loads(hit("status", "--json"))["keys"] == len(expected)

    assert hit("add", "-", stdin=paths) == b"200000\n"
    check()
    daemon.kill()
    daemon.start()
    check()
    subprocess.run([program("hit-compact"), "--data-dir", daemon.data_dir], check=True)
    check()
