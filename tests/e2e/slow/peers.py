"""The real servers that hitd is compared with, each on a Unix socket alone."""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from harness import PATIENCE_S, wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hitd"


def find(folder, name, version):
    for path in (shutil.which(name, path=CACHE / folder / "bin"), shutil.which(name)):
        if path and version in subprocess.check_output([path, "--version"], text=True):
            return path
    return None


def accepts(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextlib.contextmanager
def serving(command, path):
    with subprocess.Popen(command, cwd=path.parent, stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: process.poll() is not None or accepts(path))
            assert process.poll() is None, f"{command[0]} did not start"
            yield path
        finally:
            process.kill()
            process.wait(PATIENCE_S)


def redis_like(name, version, scratch):
    server = find(name, f"{name}-server", f"v={version}.")
    if server is None and shutil.which("micromamba") is None:
        pytest.skip(f"{name}-server {version} is not on PATH, and `tools/dev peers` needs "
                    "micromamba to fetch it")
    assert server, f"{name}-server {version} is missing; run `tools/dev peers`"
    path = scratch / f"{name}.sock"
    return serving([server, "--port", "0", "--unixsocket", path, "--save", ""], path)


def memcached(scratch):
    server = find("memcached", "memcached", "memcached 1.6.")
    assert server, "memcached 1.6 is missing; run `tools/dev peers`"
    path = scratch / "memcached.sock"
    # It heeds the user only when it is started as root, and then insists on one.
    return serving([server, "--unix-socket", path, "--threads", "1", "--user", "root"], path)
