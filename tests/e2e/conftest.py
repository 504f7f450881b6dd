import itertools
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import Daemon
from stores import build_store


@pytest.fixture
def scratch():
    """A folder whose path is short enough for a socket, and that other users may enter."""
    folder = Path(tempfile.mkdtemp(prefix="hitd-"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def make_daemon(scratch):
    """Daemons that are not started yet. One that runs at the end must stop cleanly."""
    daemons = []
    numbers = itertools.count()

    def make(*flags, **options):
        folder = scratch / str(next(numbers))
        folder.mkdir()
        daemons.append(Daemon(folder, *flags, **options))
        return daemons[-1]

    yield make
    try:
        for each in daemons:
            if each.running():
                each.stop()
            elif each.process is not None:
                assert each.process.returncode in (0, 2, -9), each.log()
    finally:
        for each in filter(Daemon.running, daemons):
            each.kill()


@pytest.fixture
def start_daemon(make_daemon):
    return lambda *flags, **options: make_daemon(*flags, **options).start()


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def client(daemon):
    with daemon.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def model_store():
    with tempfile.TemporaryDirectory(prefix="hitd-") as folder:
        builder = Daemon(Path(folder))
        try:
            yield build_store(builder)
        finally:
            if builder.running():
                builder.kill()


@pytest.fixture
def stopped(make_daemon):
    """The daemon that `store` belongs to."""
    return make_daemon()


@pytest.fixture
def store(model_store, stopped):
    return model_store.copy_to(stopped.data_dir)
