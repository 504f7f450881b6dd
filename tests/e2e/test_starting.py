import grp
import os
import socket
import stat
import subprocess
import time
from pathlib import Path

import pytest

from harness import Connection, clean_environment, program, run, wait_until


def setting(daemon, name):
    return daemon.call("CONFIG", "GET", name)[1].decode()


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("has_runtime_dir", [True, False])
def test_with_no_flags_it_uses_the_users_folders(scratch, has_runtime_dir):
    folders = {"XDG_RUNTIME_DIR": scratch / "run"} if has_runtime_dir else {}
    path = scratch / ("run/hitd.sock" if has_runtime_dir else ".local/state/hitd/hitd.sock")
    with subprocess.Popen([program("hitd")], stderr=subprocess.PIPE, text=True,
                          env=clean_environment(HOME=scratch, **folders)) as process:
        try:
            assert any(f"listening on {path}" in line for line in process.stderr)
            with Connection(path) as client:
                assert client.info()["data_dir"] == str(scratch / ".local/share/hitd")
        finally:
            process.terminate()
    assert process.returncode == 0
    assert list(path.parent.iterdir()) == []


def test_a_flag_wins_over_a_variable_and_that_over_the_file(scratch, start_daemon):
    config = scratch / "hitd.conf"
    config.write_text("sync = 1s\ncompact-every = 1s\nonce-ttl = 1s\n")
    daemon = start_daemon("--sync", "3s", env=clean_environment(
        HITD_CONFIG=config, HITD_SYNC="2s", HITD_COMPACT_EVERY="2s"))
    assert [setting(daemon, name) for name in ("sync", "compact-every", "once-ttl")] == [
        "3s", "2s", "1s"]


@pytest.mark.parametrize("text", [
    "sync=100ms\nmemory=128MiB",
    "\ufeff# saved on Windows\r\n\r\nSync = 100 MS\r\nMEMORY = 128 MiB\r\n",
    "sync = \"100ms\"  # quoted\n\tmemory\t=\t'128m'\n",
])
def test_config_files_as_people_save_them(scratch, start_daemon, text):
    (scratch / "hitd.conf").write_text(text, encoding="utf-8", newline="")
    daemon = start_daemon("--config", scratch / "hitd.conf")
    assert [setting(daemon, "sync"), setting(daemon, "memory")] == ["100ms", str(128 << 20)]


@pytest.mark.parametrize("text, cause", [
    ("synk = 1s", "synk"), ("sync 1s", "sync 1s"), ("data-dir", "'data-dir' has no value"),
    ("sync = 5s\nmemory = 1g\nSYNC = 1s", "'sync' is set twice"),
])
def test_a_bad_config_line_is_named(scratch, make_daemon, text, cause):
    (scratch / "hitd.conf").write_text(text)
    assert cause in make_daemon("--config", scratch / "hitd.conf").refuses_to_start()


@pytest.mark.parametrize("flag, value, cause", [
    ("--sync", "100", "not a duration"), ("--sync", "0s", "not a duration"),
    ("--compact-every", "soon", "not a duration"), ("--socket-mode", "rw", "not an octal mode"),
    ("--memory", "128", "the least is 64MiB"), ("--socket-group", "no-such", "no group named"),
    ("--config", "missing.conf", "missing.conf"), ("--socket", "s" * 108, "at most 107 bytes"),
])
def test_a_bad_setting_is_named(make_daemon, flag, value, cause):
    assert cause in make_daemon(flag, value).refuses_to_start()


def test_the_data_is_private_and_the_socket_is_the_groups(daemon):
    daemon.call("INCR", "a")
    daemon.call("HIT.COMPACT")
    daemon.stop()
    assert [p for p in [daemon.data_dir, *daemon.data_dir.rglob("*")] if mode_of(p) & 0o077] == []
    assert mode_of(daemon.start().socket) == 0o660


def test_socket_mode_and_group(start_daemon):
    group = grp.getgrgid(1 if os.geteuid() == 0 else os.getegid())
    daemon = start_daemon("--socket-mode", "620", "--socket-group", group.gr_name)
    assert (mode_of(daemon.socket), daemon.socket.stat().st_gid) == (0o620, group.gr_gid)


def test_it_opens_no_network_port(daemon):
    links = [os.readlink(fd) for fd in Path(f"/proc/{daemon.process.pid}/fd").iterdir()]
    inodes = {link[len("socket:["):-1] for link in links if link.startswith("socket:")}
    unix = {line.split()[6] for line in Path("/proc/net/unix").read_text().splitlines()}
    assert inodes and inodes <= unix


def test_a_second_daemon_on_the_same_data_is_refused(scratch, daemon):
    result = run("hitd", "--data-dir", daemon.data_dir, "--socket", scratch / "other.sock")
    assert result.returncode == 2
    assert f"held by hitd (pid {daemon.process.pid})" in result.stderr
    assert daemon.call("INCR", "a") == 1


def test_a_second_daemon_on_the_same_socket_is_refused(scratch, daemon):
    result = run("hitd", "--data-dir", scratch / "other", "--socket", daemon.socket)
    assert result.returncode == 2
    assert "another server has it" in result.stderr
    assert daemon.call("INCR", "a") == 1


def test_another_programs_socket_is_taken_only_once_it_is_stale(make_daemon):
    daemon = make_daemon()
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(daemon.socket))
        other.listen()
        assert "another server has it" in daemon.refuses_to_start()
    assert daemon.start().call("PING") == "PONG"


def test_a_file_in_the_sockets_place_is_kept(make_daemon):
    daemon = make_daemon()
    daemon.socket.write_text("notes")
    assert "is not a socket" in daemon.refuses_to_start()
    assert daemon.socket.read_text() == "notes"


def test_compaction_comes_by_itself_and_removes_the_segments(start_daemon):
    daemon = start_daemon("--compact-every", "20ms")
    daemon.call("INCR", "a")
    wait_until(lambda: daemon.info()["compactions"] == "1")
    assert [segment.stat().st_size for segment in daemon.segments()] == [44]


@pytest.mark.skipif(bool(os.environ.get("HITD_SANITIZE")), reason="a sanitizer takes memory")
def test_an_idle_daemon_is_small_and_never_wakes(start_daemon):
    daemon = start_daemon("--sync", "10ms", "--compact-every", "10ms")
    daemon.call("INCR", "a")
    wait_until(lambda: daemon.info()["compactions"] == "1")
    assert int(daemon.info()["used_memory_rss"]) < 30 << 20

    def activity():
        return [t.read_text() for t in Path(f"/proc/{daemon.process.pid}/task").glob("*/stat*")]

    def stays_asleep():
        before = activity()
        time.sleep(0.2)
        return before and activity() == before

    wait_until(stays_asleep)
