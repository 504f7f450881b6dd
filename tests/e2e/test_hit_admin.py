import base64
import contextlib
import datetime
import fcntl
import itertools
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import stores
from harness import Error, clean_environment, program, run, wait_until
from stores import (admin, contents, flip, frame_offsets, holds_exactly, killed_at, names_the_place,
                    needs_root, read_totals)

COMMANDS = ["backup", "verify", "dump-log", "repair"]
with_and_without_a_daemon = pytest.mark.parametrize("running", [False, True])


class Load(contextlib.AbstractContextManager):
    """Adds one to each of KEYS, atomically, over and over."""

    KEYS = [f"load:{i}" for i in range(50)]

    def __init__(self, daemon):
        self.acknowledged = 0
        self.stopping = threading.Event()
        self.pool = ThreadPoolExecutor()
        self.job = self.pool.submit(self.count, daemon)
        wait_until(lambda: self.acknowledged)

    def count(self, daemon):
        with daemon.connect() as client:
            while not self.stopping.is_set():
                assert client.call("HIT.ADD", *(w for key in self.KEYS for w in (key, 1))) == "OK"
                self.acknowledged += 1

    def __exit__(self, *_):
        self.stopping.set()
        self.pool.shutdown()
        self.job.result()


def checkpoints(daemon):
    return sorted(path.name for path in daemon.data_dir.glob("checkpoints/*"))


def remembers_the_writer(daemon):
    return (daemon.call("HIT.ONCE", "folded-writer", 7, "INCRBY", "once", 5) == 5
            and daemon.call("HIT.ONCE", "folded-writer", 6, "INCR", "once").startswith("STALE"))


# Every subcommand


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert command in run("hit-admin", "--help").stdout
    result = run("hit-admin", command, "--help")
    assert result.returncode == 0 and "--data-dir" in result.stdout


@pytest.mark.parametrize("arguments", [[], ["mend"], ["backup"], ["backup", ""], ["verify", "x"]])
def test_bad_arguments(arguments, scratch):
    result = run("hit-admin", *arguments, env=clean_environment(HITD_DATA_DIR=scratch))
    assert result.returncode == 2 and result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_without_data_is_an_error_and_stays_untouched(scratch, command):
    (scratch / "data").mkdir()
    destination = [scratch / "copy"] * (command == "backup")
    assert "holds no hitd data" in admin(command, scratch / "data", *destination, status=2)
    assert list(scratch.rglob("*")) == [scratch / "data"]


@pytest.mark.parametrize("harm", stores.NEWER_FORMATS)
@pytest.mark.parametrize("command", ["backup", "verify", "repair"])
def test_a_newer_format_is_refused(store, scratch, command, harm):
    harm(store)
    before = contents(store.root)
    destination = [scratch / "copy"] * (command == "backup")
    assert "format version 99" in admin(command, store.root, *destination, status=2)
    assert contents(store.root) == before


def test_progress_shows_on_a_terminal(store):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run([program("hit-admin"), "verify", "--data-dir", store.root], stdout=terminal,
                       stderr=terminal, env=clean_environment(TERM="xterm"), check=True)
        shown = b""
        while b"\n" not in shown:
            shown += screen.read(4096)
    assert re.search(rb"Checking the totals \[.*%.*\r\x1b\[Kno damage", shown)
    assert "%" not in admin("verify", store.root)


# backup


@with_and_without_a_daemon
def test_a_backup_is_a_private_store_of_its_own(store, stopped, make_daemon, running):
    if running:
        stopped.start()
    copy = make_daemon()
    keys = sum(map(bool, store.totals().values()))
    assert admin("backup", store.root, copy.data_dir) == (
        f"backed up {keys:,} keys to {copy.data_dir}\n")
    assert checkpoints(stopped) == []
    for path in copy.data_dir, *copy.data_dir.rglob("*"):
        assert path.stat().st_mode & 0o077 == 0
        assert path.is_dir() or path.stat().st_nlink == 1
    admin("verify", copy.data_dir)
    assert remembers_the_writer(copy.start())
    assert holds_exactly(copy, store.totals())


def test_a_backup_that_loses_its_database_is_not_taken_for_a_new_store(store, make_daemon):
    copy = make_daemon()
    admin("backup", store.root, copy.data_dir)
    shutil.rmtree(copy.data_dir / "totals")
    assert "is missing or empty" in copy.refuses_to_start()


def test_a_backup_without_a_daemon_writes_nothing_to_the_source(store, make_daemon):
    os.truncate(store.segments[-1], store.segments[-1].stat().st_size - 3)
    before = contents(store.root)
    copy = make_daemon()
    admin("backup", store.root, copy.data_dir)
    assert contents(store.root) == before
    assert holds_exactly(copy.start(), store.totals(without_frames=[len(store.frames) - 1]))


@with_and_without_a_daemon
def test_a_backup_keeps_databases_deletes_and_logged_writers(daemon, make_daemon, running):
    with daemon.connect() as client:
        client.pipeline([("INCR", "gone"), ("HIT.COMPACT",), ("DEL", "gone"), ("SELECT", 15),
                         ("HIT.ONCE", "w", 1, "INCRBY", b"\0\xff", -4)])
    if not running:
        daemon.kill()
    copy = make_daemon()
    admin("backup", daemon.data_dir, copy.data_dir)
    with copy.start().connect() as client:
        assert client.pipeline([("GET", "gone"), ("SELECT", 15),
                                ("HIT.ONCE", "w", 1, "INCRBY", b"\0\xff", -4),
                                ("GET", b"\0\xff")]) == [None, "OK", -4, b"-4"]


def test_backups_at_once_under_load_are_each_consistent(start_daemon, make_daemon):
    daemon = start_daemon("--compact-every", "10ms")

    def back_up(copy):
        at_least = load.acknowledged
        admin("backup", daemon.data_dir, copy.data_dir)
        at_most = load.acknowledged + 1
        [total] = set(read_totals(copy.start(), Load.KEYS).values())
        assert at_least <= total <= at_most

    with Load(daemon) as load, ThreadPoolExecutor(3) as pool:
        list(pool.map(back_up, [make_daemon() for _ in range(9)]))
    assert checkpoints(daemon) == []


def test_a_backup_takes_an_empty_folder_by_a_relative_path(store, scratch):
    (scratch / "copy").mkdir(mode=0o755)
    admin("backup", store.root.relative_to(scratch), "copy/", cwd=scratch)
    assert (scratch / "copy").stat().st_mode & 0o777 == 0o700
    admin("verify", scratch / "copy")


@pytest.mark.parametrize("name", ["full", "full/file", "link", "link/", "no/parent", "0/data",
                                  "0/data/inside"])
def test_a_backup_overwrites_nothing(store, scratch, name):
    (scratch / "full").mkdir()
    (scratch / "full/file").write_text("precious")
    (scratch / "empty").mkdir()
    (scratch / "link").symlink_to("empty")
    before = contents(scratch)
    assert "cannot back up to" in admin("backup", store.root, f"{scratch}/{name}", status=2)
    assert contents(scratch) == before


@with_and_without_a_daemon
def test_a_backup_of_a_corrupt_table_fails_and_is_no_store(store, stopped, make_daemon, running):
    damage = stores.flipped_byte_in_a_table(store)
    if running:
        stopped.start()
    copy = make_daemon()
    assert names_the_place(admin("backup", store.root, copy.data_dir, status=2), damage)
    assert [path.name for path in copy.data_dir.iterdir()] == ["unfinished-backup"]
    assert "a backup that did not finish" in copy.refuses_to_start()
    assert checkpoints(stopped) == []


def test_a_backup_killed_at_any_sync_is_refused_or_whole(store, make_daemon, scratch):
    refusals = 0
    for count in itertools.count(1):
        copy = make_daemon()
        result = run("hit-admin", "backup", "--data-dir", store.root, copy.data_dir,
                     **killed_at("fsync", count, scratch / "trace"))
        if not (copy.data_dir / "unfinished-backup").exists():
            break
        assert result.returncode == -9
        assert "a backup that did not finish" in copy.refuses_to_start()
        for command in "verify", "repair":
            assert "a backup that did not finish" in admin(command, copy.data_dir, status=2)
        refusals += 1
    assert refusals > 3
    assert holds_exactly(copy.start(), store.totals())


@needs_root
@with_and_without_a_daemon
def test_root_backs_up_another_users_store_into_its_own_folder(store, stopped, make_daemon, scratch,
                                                               monkeypatch, running):
    stores.hand_to_other_user(stopped, monkeypatch)
    if running:
        stopped.start()
    (scratch / "vault").mkdir(mode=0o700)
    admin("backup", store.root, scratch / "vault/monday")
    if running:
        stopped.stop()
    assert stores.owners(store.root) == {stores.OTHER_USER}
    assert stores.owners(scratch / "vault/monday") == {stores.OTHER_USER}
    admin("verify", scratch / "vault/monday")

    shutil.rmtree(store.root)
    (scratch / "vault/monday").rename(store.root)
    assert holds_exactly(stopped.start(), store.totals())


# HIT.CHECKPOINT


def test_a_connection_has_one_checkpoint_however_often_it_asks(daemon, client):
    names = client.pipeline([("HIT.CHECKPOINT",)] * 20)
    assert checkpoints(daemon) == [names[-1].decode()]
    assert isinstance(client.call("HIT.CHECKPOINT", "elsewhere"), Error)


def test_checkpoints_are_limited_and_go_after_their_connections(daemon):
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(daemon.connect()) for _ in range(9)]
        *names, refusal = [client.call("HIT.CHECKPOINT") for client in clients]
        assert "8 checkpoints are in use" in refusal
        assert daemon.call("HIT.COMPACT") == "OK"
        assert checkpoints(daemon) == sorted(name.decode() for name in names)
    wait_until(lambda: daemon.call("HIT.COMPACT") == "OK" and checkpoints(daemon) == [])


def test_a_killed_backup_leaves_no_checkpoint_for_long(daemon, scratch):
    admin("backup", daemon.data_dir, scratch / "copy", status=-9,
          **killed_at("fsync", 4, scratch / "trace"))
    assert len(checkpoints(daemon)) == 1
    wait_until(lambda: daemon.call("HIT.COMPACT") == "OK" and checkpoints(daemon) == [])


def test_a_checkpoint_outlasts_the_daemon_only_while_a_tool_holds_it(daemon, client):
    name = client.call("HIT.CHECKPOINT").decode()
    held = os.open(daemon.data_dir / "checkpoints" / name, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_SH)
    daemon.stop()
    assert daemon.start().call("HIT.COMPACT") == "OK"
    assert checkpoints(daemon) == [name]
    os.close(held)
    daemon.stop()
    assert checkpoints(daemon) == []


# verify


def test_verify_passes_a_sound_store_and_changes_nothing(store):
    before = contents(store.root)
    keys = sum(map(bool, store.folded.values()))
    assert f"no damage: read 12 frames of log, and {keys:,} keys" in admin("verify", store.root)
    assert contents(store.root) == before


def test_a_torn_tail_is_reported_and_is_no_damage(store):
    tail = store.segments[-1]
    offset = frame_offsets(tail)[-1]
    os.truncate(tail, offset + 50)
    before = contents(store.root)
    assert f"{tail} has a torn tail at offset {offset}: 50 bytes" in admin("verify", store.root)
    assert "nothing to repair" in admin("repair", store.root)
    assert contents(store.root) == before


@pytest.mark.parametrize("harm", [*stores.DAMAGE_THAT_STOPS_THE_START,
                                  stores.flipped_byte_in_a_table])
def test_verify_finds(store, harm):
    damage = harm(store)
    before = contents(store.root)
    said = admin("verify", store.root, status=1)
    assert names_the_place(said, damage), said
    assert "found 1 problem;" in said and "\x1b" not in said
    assert contents(store.root) == before


def test_verify_names_each_of_several_problems(store):
    for offset in 10_000, 40_000:
        flip(store.tables[0], offset)
    damages = [stores.flipped_byte_in_a_synced_frame(store),
               stores.flipped_byte_in_a_sealed_segment(store), stores.missing_middle_segment(store)]
    said = admin("verify", store.root, status=1)
    assert "found 5 problems" in said
    assert all(names_the_place(said, damage) for damage in damages)
    first, second = map(int, re.findall(r"\.sst is damaged at offset (\d+)", said))
    assert 0 <= 10_000 - first < 4096 and 0 <= 40_000 - second < 4096


def test_verify_finds_a_flipped_byte_in_a_tables_index_or_filter(store):
    table = store.tables[-1]
    # The footer has no checksum, and is partly padding.
    for offset in range(table.stat().st_size - 60, table.stat().st_size - 3000, -101):
        flip(table, offset)
        assert str(table) in admin("verify", store.root, status=1)
        flip(table, offset)


def test_a_wrong_census_is_found_and_repaired(store, stopped):
    store.rewrite_state(44 + 24 * 3, struct.pack("<Q", 17))
    assert "database 3 has 0 keys" in admin("verify", store.root, status=1)
    admin("repair", store.root)
    admin("verify", store.root)
    assert "db3" not in stopped.start().info()


def test_verify_and_dump_log_see_no_damage_beside_a_busy_daemon(start_daemon):
    daemon = start_daemon("--compact-every", "1ms")
    with Load(daemon):
        for _ in range(15):
            assert admin("verify", daemon.data_dir).startswith("no damage")
            assert {"damage", "gap"}.isdisjoint(item["type"] for item in dump(daemon.data_dir))
    assert checkpoints(daemon) == []


@pytest.mark.parametrize("harm", [stores.flipped_byte_in_a_table, stores.missing_table])
def test_verify_finds_damage_to_a_running_daemons_totals(store, stopped, harm):
    assert stopped.start().call("HIT.COMPACT") == "OK"
    damage = harm(store)
    assert names_the_place(admin("verify", store.root, status=1), damage)


def test_verify_finds_damage_to_a_running_daemons_log(daemon, client):
    assert client.call("HIT.COMPACT") == "OK"
    for _ in range(3):
        client.call("INCR", "k")
    [segment] = daemon.segments()
    flip(segment, 50)
    assert f"{segment} is damaged at offset 44" in admin("verify", daemon.data_dir, status=1)


# dump-log


def dump(data_dir):
    return [json.loads(line) for line in admin("dump-log", data_dir, "--json").split("\n")[:-1]]


def dumped_frames(items):
    frames = {item["sequence"]: {} for item in items if item["type"] == "frame"}
    for item in items:
        if item["type"] == "add":
            frames[item["sequence"]][item["key"]] = item["total"]
    return list(frames.items())


def test_dump_log_needs_no_database(store):
    stores.missing_database(store)
    before = sorted(store.root.rglob("*"))
    items = dump(store.root)
    assert dumped_frames(items) == store.frames
    assert [item["path"] for item in items if item["type"] == "segment"] == [
        str(path) for path in store.segments]
    assert [item["offset"] for item in items if item["type"] in ("frame", "seal")] == [
        offset for path in store.segments for offset in frame_offsets(path)]
    assert sorted(store.root.rglob("*")) == before


def test_dump_log_shows_each_kind_of_record(daemon, client):
    started = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(milliseconds=1)
    for command in [("SELECT", 2), ("INCRBY", "a", 5), ("HIT.ONCE", "w", 9, "DECR", "a"),
                    ("DEL", "a")]:
        client.call(*command)
    text = admin("dump-log", daemon.data_dir)
    assert re.search(r'add +db2 "a" \+5 = 5\n +census +db2 keys=1 .*add +db2 "a" -1 = 4\n'
                     r' +set +writer "w" = .* version 9\n.*delete +db2 "a"\n', text, re.DOTALL)
    written = datetime.datetime.fromisoformat(re.search(r"frame 1  (\S+)  offset 44\n", text)[1])
    assert started <= written <= datetime.datetime.now(datetime.timezone.utc)
    items = dump(daemon.data_dir)
    assert {"type": "add", "sequence": 2, "database": 2, "key": "a", "delta": -1,
            "total": 4} in items
    assert {"type": "delete", "sequence": 3, "database": 2, "key": "a"} in items


def test_a_keys_bytes_never_drive_the_terminal(daemon, client):
    key = b'\x1b[2J\n\xff\xc2\x9b"\\ \xe2\x80\xae caf\xc3\xa9'
    client.call("INCR", key)
    text = admin("dump-log", daemon.data_dir, encoding="utf-8")
    assert r'"\x1b[2J\x0a\xff\xc2\x9b\"\\ \xe2\x80\xae café"' in text
    lines = admin("dump-log", daemon.data_dir, "--json").split("\n")
    assert all(line.isprintable() for line in lines)
    [record] = [item for item in dump(daemon.data_dir) if item["type"] == "add"]
    assert base64.b64decode(record["key_base64"]) == key


@pytest.mark.parametrize("harm", [stores.flipped_byte_in_a_synced_frame, stores.foreign_segment,
                                  stores.truncated_sealed_segment, stores.missing_middle_segment])
def test_dump_log_shows_a_gap_and_goes_on(store, harm):
    damage = harm(store)
    items = dump(store.root)
    assert dumped_frames(items) == [
        frame for index, frame in enumerate(store.frames) if index not in damage.lost_frames]
    [gap] = [item for item in items if item["type"] == "gap"]
    assert [gap["first_sequence"], gap["last_sequence"]] == [
        store.frames[damage.lost_frames[end]][0] for end in (0, -1)]
    assert names_the_place(admin("dump-log", store.root), damage)


def test_dump_log_reads_a_lone_segment_with_a_broken_header(store):
    for path in store.segments[:2]:
        path.unlink()
    flip(store.segments[0], 20)
    assert dumped_frames(dump(store.root)) == store.frames[-stores.FRAMES_PER_SEGMENT:]


def test_dump_log_fails_if_its_output_is_lost(store):
    with open("/dev/full", "wb") as full:
        result = subprocess.run([program("hit-admin"), "dump-log", "--data-dir", store.root],
                                stdout=full, stderr=subprocess.PIPE, check=False)
    assert result.returncode == 2 and b"No space left" in result.stderr


# repair


def repair(store):
    """Checks what holds for every repair, and returns what it said."""
    damaged = contents(store.root)
    said = admin("repair", store.root)
    [kept] = store.root.glob("damaged-*")
    assert str(kept) in said and (kept / "report.txt").read_text() in said
    assert {path: data for path, data in contents(kept).items()
            if path.name != "report.txt"} == damaged
    admin("verify", store.root)
    return said


def test_repair_leaves_a_sound_store_alone(store):
    before = contents(store.root)
    assert admin("repair", store.root) == "no damage: nothing to repair\n"
    assert contents(store.root) == before


def test_repair_refuses_while_a_daemon_runs(daemon):
    assert "stop hitd first" in admin("repair", daemon.data_dir, status=2)


@pytest.mark.parametrize("harm", stores.LOG_DAMAGE)
def test_repair_loses_only_the_frames_that_are_gone(store, stopped, harm):
    lost = harm(store).lost_frames
    said = repair(store)
    assert holds_exactly(stopped.start(), store.totals(without_frames=lost))
    assert remembers_the_writer(stopped)
    if not lost:
        assert "No loss was found" in said
        return
    first, last = (store.frames[lost[end]][0] for end in (0, -1))
    if lost[-1] == len(store.frames) - 1:
        assert f"lost from the log: any frames from {first} on" in said
    else:
        frames = f"frame {first}" if first == last else f"frames {first} to {last}"
        assert re.search(rf"lost from the log: {frames}, written \w+ \d{{4}}-", said)


@pytest.mark.parametrize("harm", stores.DAMAGE_THAT_SPARES_THE_ROWS)
def test_repair_loses_nothing_and_brings_back_no_deleted_key(store, stopped, harm):
    harm(store)
    assert "No loss was found" in repair(store)
    assert holds_exactly(stopped.start(), store.totals())
    assert remembers_the_writer(stopped)


@pytest.mark.parametrize("harm, most_lost", [
    (stores.flipped_byte_in_a_table, 200), (stores.truncated_table, 2200),
    (stores.missing_table, 4001)])
def test_repair_names_the_range_of_the_keys_that_are_gone(store, stopped, harm, most_lost):
    harm(store)
    said = repair(store)
    totals = store.totals()
    found = read_totals(stopped.start(), totals)
    lost = sorted(key for key in totals if found[key] != totals[key])
    assert 0 < len(lost) <= most_lost
    assert holds_exactly(stopped, totals | dict.fromkeys(lost, 0))
    [(first, last)] = re.findall(r'of keys from db0 "(.*)" to (?:db0 "(.*)"|the last)', said)
    assert first <= lost[0] and lost[-1] <= (last or "~")
    keys = sum(map(bool, totals.values()))
    assert f"database 0 has {keys - len(lost):,} keys, and had {keys:,}" in said


def test_repair_without_the_newest_table_falls_back_on_the_one_before(store, stopped):
    store.tables[-1].unlink()
    said = repair(store)
    assert 'of keys from db0 "folded:00000"' in said and "lost from the log: frames" in said
    earlier = {stores.folded_key(i): i + 1 for i in range(stores.FOLDED_KEYS)}
    assert holds_exactly(stopped.start(), store.totals() | earlier)


def test_repair_without_a_database_keeps_what_the_log_has(store, stopped):
    stores.missing_database(store)
    assert f"lost from the log: frames 1 to {store.frames[0][0] - 1}," in repair(store)
    logged = {key: total for _, changes in store.frames for key, total in changes.items()}
    assert holds_exactly(stopped.start(), logged)


def test_a_table_that_a_crash_left_over_brings_back_no_deleted_key(store, stopped):
    oldest = store.tables[0]
    rows = oldest.read_bytes()
    with stopped.start().connect() as client:
        while oldest.exists():
            total = client.call("INCR", "shared")
            assert client.call("HIT.COMPACT") == "OK"
    stopped.stop()
    oldest.write_bytes(rows)
    flip(store.segments[0], 20)
    repair(store)
    assert holds_exactly(stopped.start(), store.totals() | {"shared": total})


def test_the_longest_keys_survive_a_repair(daemon, client):
    totals = {b"%d" % i * (16 << 10): i + 1 for i in range(10)} | {b"": 11}
    client.pipeline(("INCRBY", *pair) for pair in totals.items())
    daemon.stop()
    (daemon.data_dir / "totals/CURRENT").unlink()
    admin("repair", daemon.data_dir)
    assert holds_exactly(daemon.start(), totals)


@pytest.mark.parametrize("harm", [stores.missing_middle_segment, stores.missing_log_folder])
def test_a_repair_killed_at_any_rename_can_be_run_again(model_store, make_daemon, scratch, harm):
    refusals = set()
    for count in itertools.count(1):
        daemon = make_daemon()
        store = model_store.copy_to(daemon.data_dir)
        lost = harm(store).lost_frames
        if run("hit-admin", "repair", "--data-dir", store.root,
               **killed_at("/^rename", count, scratch / "trace")).returncode == 0:
            break
        refusals.add("did not finish" in daemon.refuses_to_start())
        assert "lost from the log" in admin("repair", store.root)
        assert [path.name[:7] for path in sorted(store.root.iterdir())] == [
            "damaged", "lock", "log", "totals"]
        assert holds_exactly(daemon.start(), store.totals(without_frames=lost))
        daemon.kill()
    assert refusals == {False, True}


@needs_root
def test_root_repairs_another_users_store(store, stopped, monkeypatch):
    lost = stores.missing_log_folder(store).lost_frames
    stores.hand_to_other_user(stopped, monkeypatch)
    admin("verify", store.root, status=1)
    admin("dump-log", store.root)
    repair(store)
    assert stores.owners(store.root) == {stores.OTHER_USER}
    assert holds_exactly(stopped.start(), store.totals(without_frames=lost))


def write_every_kind(daemon):
    """Half is folded, and the log then builds on it."""
    with daemon.connect() as client:
        client.pipeline([("SELECT", 1), ("MSET", "flushed", 1, "text", "flushed"), ("SELECT", 2),
                         ("SET", "old", 1), ("HIT.COMPACT",), ("FLUSHDB",), ("SELECT", 0),
                         ("SET", "text", "a" * 100), ("HIT.LIMIT", "limit", 9, "1h"),
                         ("HIT.COMPACT",), ("APPEND", "text", "b"), ("EXPIRE", "text", 5000),
                         ("HIT.LIMIT", "limit", 9, "1h"), ("SELECT", 1), ("FLUSHDB",),
                         ("INCR", "new")])
    daemon.kill()


def holds_every_kind(daemon):
    with daemon.start().connect() as client:
        assert client.call("TTL", "text") > 0
        return client.pipeline([
            ("GET", "text"), ("HIT.LIMIT", "limit", 9, "1h", "PEEK"), ("SELECT", 1), ("KEYS", "*"),
            ("SELECT", 2), ("KEYS", "*"),
        ]) == [b"a" * 100 + b"b", [1, 7, 0], "OK", [b"new"], "OK", []]


def test_every_kind_of_record_is_dumped_and_backed_up(daemon, make_daemon):
    write_every_kind(daemon)
    text = admin("dump-log", daemon.data_dir)
    assert 'splice  db0 "text" keeps 100 bytes from 0 on, then "b"' in text
    assert "of a sliding limit's events" in text and "flush   db1" in text
    records = map(json.loads, admin("dump-log", daemon.data_dir, "--json").splitlines())
    assert {"splice", "flush"} <= {record["type"] for record in records}
    restored = make_daemon()
    admin("backup", daemon.data_dir, restored.data_dir)
    admin("verify", restored.data_dir)
    assert holds_every_kind(restored)


def test_a_repair_keeps_every_kind_and_brings_back_nothing_flushed(daemon):
    write_every_kind(daemon)
    (daemon.data_dir / "totals/CURRENT").unlink()
    assert "No loss was found" in admin("repair", daemon.data_dir)
    assert holds_every_kind(daemon)
