"""Socket activation and readiness, with systemd's own tool and a socket that the test holds."""

import fcntl
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_S, Connection, clean_environment, program, run, wait_until
from probes import MemcachedConnection


def activate(*options):
    passed = [f"--setenv={name}" for name in clean_environment() if name.endswith("SAN_OPTIONS")]
    return ["systemd-socket-activate", *passed, *map(str, options)]


def hand_over(listener, daemon):
    script = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0 </dev/null'

    def spawn():
        with open(daemon.log_path, "wb") as log:
            daemon.process = subprocess.Popen(
                ["sh", "-c", script, "-", program("hitd"), *daemon.arguments()],
                stdin=listener, stderr=log, env=daemon.env)
    daemon.spawn = spawn


@pytest.fixture
def held(make_daemon):
    """A daemon whose socket outlives it, as under systemd."""
    daemon = make_daemon()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(daemon.socket))
        listener.listen(4096)
        hand_over(listener, daemon)
        yield daemon


def send_and_leave(daemon, key):
    with daemon.connect() as client:
        client.send(b"INCR %s\n" % key)


def test_the_first_client_starts_it_and_tools_find_it(make_daemon, scratch):
    main, memcached = scratch / "main.sock", scratch / "memcached.sock"
    daemon = make_daemon(prefix=activate("-l", memcached, "-l", main, "--fdname=memcached:main"))
    daemon.spawn()
    wait_until(lambda: f"Listening on {main}" in daemon.log())
    with Connection(main) as client, MemcachedConnection(memcached) as other:
        assert client.call("INCRBY", "k", 4) == 4
        assert other.ask("incr k 1") == "5"
        assert client.info()["socket"] == str(main)
        assert run("hit-compact", "--data-dir", daemon.data_dir).returncode == 0
        assert client.info()["compactions"] == "1"
    assert not daemon.socket.exists()
    daemon.stop()
    assert main.is_socket() and memcached.is_socket()


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_socket_without_a_file_mode_or_a_stream_is_refused(held, scratch, kind):
    is_stream = kind == socket.SOCK_STREAM
    with socket.socket(socket.AF_INET if is_stream else socket.AF_UNIX, kind) as wrong:
        wrong.bind(("127.0.0.1", 0) if is_stream else str(scratch / "datagrams"))
        if is_stream:
            wrong.listen()
        hand_over(wrong, held)
        held.spawn()
        assert held.process.wait(PATIENCE_S) == 2
    assert "ListenStream=/PATH" in held.log()


def test_hits_wait_in_the_socket_while_no_daemon_runs(held):
    held.start().process.send_signal(signal.SIGSTOP)
    for _ in range(200):  # More than it accepts in one turn.
        send_and_leave(held, b"k")
    held.process.terminate()
    held.process.send_signal(signal.SIGCONT)
    assert held.process.wait(PATIENCE_S) == 0
    send_and_leave(held, b"k")
    with held.connect() as patient:
        patient.send(b"PING\n")
        held.start()
        assert patient.read() == "PONG"
    wait_until(lambda: held.call("GET", "k") == b"201")


def test_restarts_refuse_no_connection_and_lose_no_hit(held):
    done = threading.Event()

    def hit(is_persistent):
        sent = 0
        while not done.is_set():
            with held.connect() as client:
                try:
                    client.send(b"CLIENT REPLY OFF\nINCR k\n")
                    sent += 1
                    while is_persistent and not done.is_set():
                        client.send(b"INCR k\n")
                        sent += 1
                except BrokenPipeError:  # Not taken, and so safe to send again.
                    pass
        return sent

    def total():
        try:
            return int(held.call("GET", "k") or 0)
        except ConnectionError:
            return 0

    held.start()
    with ThreadPoolExecutor(2) as pool:
        writers = pool.map(hit, [False, True])
        try:
            for _ in range(4):
                before = total()
                wait_until(lambda: total() > before + 100)
                held.stop()
                held.start()
        finally:
            done.set()
        sent = sum(writers)
    wait_until(lambda: total() >= sent)
    assert total() == sent


def test_it_reports_readiness_only_once_it_serves(make_daemon, scratch):
    daemon = make_daemon(env=clean_environment(NOTIFY_SOCKET=scratch / "notify"))
    daemon.data_dir.mkdir()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(scratch / "notify"))
        manager.settimeout(PATIENCE_S)
        with open(daemon.data_dir / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            daemon.spawn()
            assert manager.recv(999) == b"STATUS=Waiting for the data folder"
        assert manager.recv(999) == b"STATUS=Reading the log"
        assert manager.recv(999).startswith(b"READY=1\n")
        assert daemon.call("PING") == "PONG"
        daemon.stop()
        assert manager.recv(999).startswith(b"STOPPING=1\n")
