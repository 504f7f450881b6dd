"""A PHP process with no extension that serves one request after another, as a php-fpm worker does:
persistent sockets last, and nothing else."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from harness import PATIENCE_S, clean_environment, wait_until

PACKAGE = Path(__file__).parents[2] / "client" / "php"
# The handler also objects to warnings under `@`. The timeouts suit a slow machine.
PREAMBLE = """<?php declare(strict_types=1);
    require '%s/autoload.php';
    set_error_handler(fn ($level, $message) => exit("the error handler ran: $message"));
    function client(...$options) {
        return new Hitd\\Client(...$options + ['timeout' => 50, 'hitTimeout' => 50]);
    }
    function failure(callable $call) {
        try {
            return ['nothing', $call()];
        } catch (Throwable $e) {
            return [$e::class, $e->mayHaveRun ?? $e->getMessage()];
        }
    }
    function await(string $file) {
        while (!file_exists($file)) usleep(1000);
    }
    function stream() {
        return current(get_resources('persistent stream'));
    }
    $hitd = client();
"""


class Worker:
    def __init__(self, folder, package, process, port):
        self.package = package
        self.process = process
        self.folder = folder
        self.port = port
        self.numbers = itertools.count()

    def output(self, code):
        name = f"{self.port}-{next(self.numbers)}.php"
        (self.folder / name).write_text(PREAMBLE % self.package + code)
        visitor = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            visitor.request("GET", f"/{name}")
            return visitor.getresponse().read().decode(errors="replace")
        finally:
            visitor.close()

    def __call__(self, expressions, setup=""):
        """The values of the expressions, from one request."""
        output = self.output(f"{setup}; echo json_encode([{expressions}], JSON_THROW_ON_ERROR);")
        assert output.startswith("["), output
        return json.loads(output)


@contextmanager
def php_worker(folder, socket, *flags, package=PACKAGE):
    """Its scripts run in `folder`, with `socket` as HITD_SOCKET."""
    log = folder / f"php-{os.urandom(4).hex()}.log"
    command = ["php", "-n", "-d", "html_errors=0", "-d", "max_execution_time=0", *flags,
               "-S", "127.0.0.1:0"]
    with log.open("wb") as stderr, subprocess.Popen(
            command, cwd=folder, stderr=stderr, env=clean_environment(HITD_SOCKET=socket)) as php:
        try:
            started = wait_until(lambda: re.search(r":(\d+)\) started", log.read_text()))
            yield Worker(folder, package, php, int(started[1]))
        finally:
            php.kill()


def altered_package(folder, old, new):
    """A copy of the client, with that text replaced in its classes."""
    package = shutil.copytree(PACKAGE, folder / "package")
    for file in (package / "src").iterdir():
        file.write_text(file.read_text().replace(old, new))
    return package


@contextmanager
def stuck(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, daemon.process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)
