"""Real programs in scratch folders, and a client that shows replies as they are."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

PATIENCE_S = 60


def program(name):
    return str(Path(os.environ["HITD_BIN_DIR"]).resolve() / name)


def clean_environment(**variables):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("HITD_", "XDG_"))}
    return kept | {name: str(value) for name, value in variables.items()}


def run(name, *arguments, prefix=(), **options):
    options.setdefault("env", clean_environment())
    return subprocess.run([*prefix, program(name), *map(str, arguments)], capture_output=True,
                          text=True, timeout=PATIENCE_S, check=False, **options)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return result


def encode(*arguments):
    words = [a if isinstance(a, bytes) else str(a).encode() for a in arguments]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in words)


class Error(str):
    """An error reply. A status is a plain str, and a string is bytes."""


class Connection:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(PATIENCE_S)
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.reader.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def read(self):
        line = self.reader.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionResetError("the server closed the connection")
        kind, rest = line[:1], line[1:-2]
        if kind in b"+-":
            return (Error if kind == b"-" else str)(rest.decode(errors="replace"))
        if kind == b"_" or (kind in b"$*" and rest == b"-1"):
            return None
        if kind == b":":
            return int(rest)
        if kind in b"$=":
            return self.reader.read(int(rest) + 2)[4 if kind == b"=" else 0:-2]
        if kind == b"%":
            return {self.read(): self.read() for _ in range(int(rest))}
        assert kind == b"*", line
        return [self.read() for _ in range(int(rest))]

    def call(self, *arguments):
        self.send(encode(*arguments))
        return self.read()

    def pipeline(self, commands):
        commands = list(commands)
        self.send(b"".join(encode(*command) for command in commands))
        return [self.read() for _ in commands]

    def totals(self, keys):
        keys = list(keys)
        chunks = (self.call("MGET", *keys[i:i + 1000]) for i in range(0, len(keys), 1000))
        return [int(value or 0) for chunk in chunks for value in chunk]

    def info(self):
        lines = self.call("INFO").decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def is_closed(self):
        try:
            return self.reader.read(1) == b""
        except ConnectionResetError:
            return True


class Daemon:
    """A hitd in `folder`. `prefix` is a command that ends by executing it."""

    def __init__(self, folder, *flags, prefix=(), env=None):
        self.data_dir = folder / "data"
        self.socket = folder / "hitd.sock"
        self.log_path = folder / "stderr"
        self.flags = list(flags)
        self.prefix = prefix
        self.env = env or clean_environment()
        self.process = None

    def arguments(self):
        return ["--data-dir", self.data_dir, "--socket", self.socket, *self.flags]

    def spawn(self):
        with open(self.log_path, "wb") as log:
            self.process = subprocess.Popen(
                [*self.prefix, program("hitd"), *map(str, self.arguments())],
                stdin=subprocess.DEVNULL, stderr=log, env=self.env)

    def start(self):
        self.spawn()
        self.wait_until_ready()
        return self

    def wait_until_ready(self):
        wait_until(lambda: self.process.poll() is not None or "is listening" in self.log())
        assert self.process.poll() is None, self.log()

    def refuses_to_start(self):
        """Returns what it said."""
        result = run("hitd", *self.arguments(), prefix=self.prefix, env=self.env)
        assert result.returncode == 2, result.stderr
        return result.stderr

    def log(self):
        return self.log_path.read_text(errors="replace")

    def connect(self):
        return Connection(self.socket)

    def call(self, *arguments):
        with self.connect() as connection:
            return connection.call(*arguments)

    def info(self):
        with self.connect() as connection:
            return connection.info()

    def segments(self):
        return sorted((self.data_dir / "log").iterdir())

    def running(self):
        return self.process is not None and self.process.poll() is None

    def kill(self):
        self.process.kill()
        assert self.process.wait(PATIENCE_S) == -signal.SIGKILL, self.log()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log()
