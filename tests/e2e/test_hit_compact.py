import fcntl
from concurrent.futures import ThreadPoolExecutor

import pytest

import stores
from harness import clean_environment, run, wait_until
from stores import contents, holds_exactly, needs_root


def compacts(data_dir):
    result = run("hit-compact", "--data-dir", data_dir)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    return True


def log_is_empty(daemon):
    return [path.stat().st_size for path in daemon.segments()] == [stores.SEGMENT_HEADER_BYTES]


def test_without_a_daemon(store, stopped):
    assert compacts(store.root)
    assert log_is_empty(stopped)
    assert holds_exactly(stopped.start(), store.totals())


def test_through_a_daemon(daemon, client):
    assert client.call("HIT.COMPACT") == "OK"  # The start's own would remove segments meanwhile.
    assert client.call("INCRBY", "k", 3) == 3
    assert not log_is_empty(daemon)
    assert compacts(daemon.data_dir)
    assert log_is_empty(daemon)
    daemon.kill()
    assert holds_exactly(daemon.start(), {"k": 3})


def test_with_nothing_to_fold_it_writes_nothing(store):
    assert compacts(store.root)
    before = contents(store.root)
    assert compacts(store.root)
    assert contents(store.root) == before


def test_it_finds_the_data_as_hitd_does(store, stopped, scratch):
    store.copy_to(scratch / "hitd")
    assert run("hit-compact", env=clean_environment(XDG_DATA_HOME=scratch)).returncode == 0
    assert len(list(scratch.glob("hitd/log/*"))) == 1
    assert run("hit-compact", env=clean_environment(HITD_DATA_DIR=store.root)).returncode == 0
    assert log_is_empty(stopped)


@pytest.mark.parametrize("running", [False, True])
def test_several_at_once(store, stopped, running):
    if running:
        stopped.start()
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(compacts, [store.root] * 4))
    assert log_is_empty(stopped)
    assert holds_exactly(stopped if running else stopped.start(), store.totals())


def test_while_the_daemon_starts_and_stops(store, stopped):
    totals = store.totals()
    with ThreadPoolExecutor() as pool:
        for _ in range(8):
            during_start = pool.submit(compacts, store.root)
            totals["shared"] += 1
            assert stopped.start().call("INCR", "shared") == totals["shared"]
            during_stop = pool.submit(compacts, store.root)
            stopped.stop()
            assert during_start.result() and during_stop.result()
    assert holds_exactly(stopped.start(), totals)


def test_the_daemon_waits_for_a_tool(store, stopped):
    with open(store.root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print("hit-compact\n412\n", file=lock, flush=True)
        stopped.spawn()
        wait_until(lambda: "waiting for hit-compact (pid 412)" in stopped.log())
    stopped.wait_until_ready()
    assert holds_exactly(stopped, store.totals())


@needs_root
@pytest.mark.parametrize("running", [False, True])
def test_as_root_on_another_users_data(store, stopped, monkeypatch, running):
    stores.hand_to_other_user(stopped, monkeypatch)
    if running:
        stopped.start()
    assert compacts(store.root)
    assert log_is_empty(stopped)
    assert holds_exactly(stopped if running else stopped.start(), store.totals())
    stopped.stop()
    assert stores.owners(store.root) == {stores.OTHER_USER}


@pytest.mark.parametrize("name", ["missing", "empty", "unrelated"])
def test_a_folder_without_data_is_an_error_and_stays_untouched(scratch, name):
    (scratch / "empty").mkdir()
    (scratch / "unrelated/log").mkdir(parents=True)
    (scratch / "unrelated/log/syslog").write_text("text")
    before = sorted(scratch.rglob("*"))
    result = run("hit-compact", "--data-dir", scratch / name)
    assert result.returncode == 2
    assert f"{scratch / name} holds no hitd data" in result.stderr
    assert sorted(scratch.rglob("*")) == before


@pytest.mark.parametrize("harm", [stores.missing_middle_segment, stores.missing_database,
                                  stores.newer_segment])
def test_damage_is_an_error_and_nothing_changes(store, harm):
    damage = harm(store)
    before = contents(store.root)
    result = run("hit-compact", "--data-dir", store.root)
    assert result.returncode == 2 and stores.names_the_place(result.stderr, damage)
    assert contents(store.root) == before
