"""Where the PHP client looks for hitd when it is given no path."""

import os
import socket

import pytest

from php_worker import altered_package, php_worker

LOGIN = {"HOME": "home", "XDG_RUNTIME_DIR": "login"}
CRON = {"HOME": "home"}
IN_HOME = "home/.local/state/hitd/hitd.sock"
IN_LOGIN = "login/hitd.sock"
IN_RUN = f"run/user/{os.geteuid()}/hitd.sock"
SYSTEM = "run/hitd/hitd.sock"


@pytest.fixture
def php(scratch):
    """Its /run is in `scratch`."""
    package = altered_package(scratch, "/run/", f"{scratch}/run/")
    with php_worker(scratch, "", package=package) as worker:
        yield worker


def environment(scratch, folders):
    return "; ".join(f"putenv('{name}={scratch / folder}')" for name, folder in folders.items())


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize("folders, first, later", [
    (LOGIN | {"HITD_SOCKET": "named"}, "named", IN_LOGIN),
    (LOGIN, IN_LOGIN, IN_HOME),
    (LOGIN, IN_HOME, SYSTEM),
    (CRON, IN_HOME, IN_RUN),
    (CRON, IN_RUN, SYSTEM),
    (CRON | {"XDG_STATE_HOME": "state"}, "state/hitd/hitd.sock", IN_HOME),
    (CRON, SYSTEM, IN_LOGIN)])
def test_the_order(php, scratch, start_daemon, folders, first, later):
    wanted, other = start_daemon(), start_daemon()
    link(scratch / first, wanted.socket)
    link(scratch / later, other.socket)
    assert php("client()->hit('k'), client()->add('k')", environment(scratch, folders)) == [True, 2]
    assert [wanted.call("GET", "k"), other.call("GET", "k")] == [b"2", None]


def test_a_dead_socket_is_passed_over_and_a_busy_one_is_not(php, scratch, daemon):
    link(scratch / SYSTEM, daemon.socket)
    link(scratch / IN_LOGIN, scratch / "user.sock")
    setup = environment(scratch, LOGIN)
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as waiting:
        listener.bind(str(scratch / "user.sock"))
        listener.listen(0)
        waiting.connect(str(scratch / "user.sock"))
        assert php("client()->hit('k')", setup) == [False]
    assert php("client()->add('k')", setup) == [1]


def test_a_client_keeps_to_the_daemon_that_it_found(php, scratch, daemon):
    link(scratch / SYSTEM, daemon.socket)
    (scratch / "login").mkdir()
    setup = environment(scratch, LOGIN) + f""";
        $user = stream_socket_server('unix://{scratch / IN_LOGIN}');
        $hitd = client();
        $hitd->hit('k') || exit('refused');
        fclose($user)"""
    assert php("$hitd->hit('k'), client()->add('k')", setup) == [False, 1]


def test_the_error_names_each_place(php, scratch):
    output = php.output(environment(scratch, LOGIN) + "; client(timeout: 0.01)->get('k');")
    places = " or ".join(str(scratch / path) for path in (IN_LOGIN, IN_HOME, SYSTEM))
    assert f"hitd at {places}: No such file or directory" in output
