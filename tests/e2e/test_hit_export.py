"""hit export, and hit import of what it writes."""

import csv
import io
import json
import random
import resource
import select
import subprocess
import time

import pytest

from harness import PATIENCE_S, program
from transfers import Mover, Relay, table

INT64_MAX = 2**63 - 1
FUTURE_MS = 4_102_444_800_123
AWKWARD_KEYS = [
    b"", b" ", b" a ", b"=1+1", b"+1", b"-1", b"@x", b"'", b"'=x", b"''=x", b"'tis", b"007", b"1e5",
    b"TRUE", b"Mar-1", b"NULL", b"total", b"key", b"sep=;", b'"', b'"a"', b"a,b", b"a;b", b"a\tb",
    b"a\r\nb", b"\0", b"\\", b"\\x", b"\\x41", b"\\\\x", b"\\\xff", b"\xff\xfe", b"\xef\xbb\xbfa",
    b"\xed\xa0\x80", b"\x1b[2J", b"\xc2\x9b2J", "ключ 键 \u202e".encode(), b'{"a":1}', b"k" * 16384,
]


@pytest.fixture
def source(start_daemon):
    return Mover(start_daemon("--timezone", "UTC"))


@pytest.fixture
def target(start_daemon):
    return Mover(start_daemon("--timezone", "Etc/UTC"))


def set_all(mover, values):
    assert mover.daemon.call("MSET", *(word for pair in values.items() for word in pair)) == "OK"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_any_key_and_any_total_come_back(source, target, flags):
    rng = random.Random(1)
    noise = [bytes(rng.choices(b"\\x4'\"=, \t\n\r\0\xc3\xa9a", k=rng.randint(1, 5)))
             for _ in range(3000)]
    totals = [0, -1, INT64_MAX, -INT64_MAX - 1, 10**15, 1234]
    set_all(source, {key: rng.choice(totals) for key in AWKWARD_KEYS + noise})
    source.daemon.call("PEXPIREAT", "007", FUTURE_MS)
    exported = source.succeeding("export", *flags).stdout
    assert "\x1b" not in exported.decode()
    for _ in range(2):
        assert target.takes(exported) == ""
        assert target.rows() == source.rows()


def test_csv_is_safe_in_a_spreadsheet_and_survives_being_saved_there(source, target):
    set_all(source, dict.fromkeys(AWKWARD_KEYS, INT64_MAX))
    text = source.succeeding("export").stdout.decode()
    rows = list(csv.reader(io.StringIO(text)))
    assert rows[0] == ["key", "total", "expires_at"] and len(rows) == text.count("\n")
    assert not any(cell[:1] in set("=+-@0123456789") for row in rows for cell in row)
    for delimiter, encoding in [(";", "utf-8-sig"), ("\t", "utf-16")]:
        saved = io.StringIO()
        csv.writer(saved, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
        target.takes(saved.getvalue().encode(encoding))
        assert target.rows() == source.rows()


def test_csv_says_what_it_leaves_out(source):
    set_all(source, {"a:1": 1, "a:text": "hello", "b": 2})
    source.daemon.call("HIT.RESTORE", "NEW", "", 0, "a:2", "value", 2, FUTURE_MS, 768, "")
    done = source.succeeding("export", "a:")
    assert done.stdout == b"key,total,expires_at\na:1,1,\na:2,2,2100-01-01T00:00:00.123Z\n"
    for words in (b"history", b"1 non-counter value", b"flags of 1 counter"):
        assert words in done.stderr


def test_an_empty_export_imports(source, target):
    for flags in ([], ["--json"]):
        assert target("import", "-", stdin=source.succeeding("export", *flags).stdout) == b"0\n"


def test_json_carries_values_flags_and_history(source, target):
    with source.daemon.connect() as client:
        client.pipeline([("INCRBY", "hits", 5), ("INCR", "gone"), ("DEL", "gone"),
                         ("INCRBY", "wide", INT64_MAX), ("SET", "wide", 0), ("INCRBY", "wide", 9),
                         ("SET", "blob", bytes(range(256)) * 8192), ("SET", "empty", ""),
                         ("HIT.RESTORE", "NEW", "", 0, "text", "value", "é\n", FUTURE_MS, 7, "")])
    exported = source("export", "--json")
    lines = [json.loads(line) for line in exported.splitlines()]
    assert lines[0]["zone"] == "UTC" and lines[-1] == {"end": True, "rows": 6}
    assert {"key": "text", "value": "é\n", "expires_at_ms": FUTURE_MS, "flags": 7} in lines
    for _ in range(2):
        target.takes(exported)
        assert target.rows("HISTORY") == source.rows("HISTORY")
    assert target.daemon.call("HIT.SUM", "hits", 0, int(time.time()) + 60) == b"5"


def test_history_that_cannot_be_kept_exactly_needs_a_choice(source, start_daemon):
    source.daemon.call("INCRBY", "hits", 5)
    exported = source("export", "--json")
    india = Mover(start_daemon("--timezone", "Asia/Kolkata"))
    message = india.refuses(exported)
    assert "line 2" in message and "Asia/Kolkata" in message and "--history shift" in message
    assert "--history drop" in india.refuses(exported, "--add")
    assert "only database 0" in india.refuses(exported, "--db", "1")
    india.takes(exported, "--history", "drop")
    assert india.rows("HISTORY") == [[b"hits", 5]]
    india.takes(exported, "--history", "shift")
    assert india.rows("HISTORY")[0][4].count(b"=5") == 3


def test_a_key_that_expired_since_the_export_stays_gone(target):
    assert "1 key that had expired" in target.takes(
        b"key,total,expires_at\nold,1,2001-01-01T00:00:00Z\nnew,2,\n")
    assert target.contents() == {b"new": 2}


def test_json_that_is_cut_or_damaged_is_refused(source, target):
    set_all(source, {"a": 1, "b": 22, "c": 3})
    exported = source("export", "--json")
    lines = exported.splitlines(keepends=True)
    for data, words in [
        (b"".join(lines[:-1]), "line 4: the export is cut off"),
        (b"".join(lines[:3])[:-3], "line 3: the export is cut off"),
        (b"".join(lines[:2] + lines), "line 3: the export is cut off"),
        (b"".join(lines[:2] + lines[3:]), "had 3 rows, and has 2"),
        (b"".join(lines[1:]), "not from `hit export --json`"),
        (exported.replace(b":22", b":2.2e19"), "line 3"),
        (exported.replace(b":22", b":9223372036854775808"), "line 3"),
        (exported.replace(b":22", b':22,"ttl":1'), "line 3"),
        (exported.replace(b":22", b':22,"history":"m1"'), "line 3"),
        (exported.replace(b":22", b":" + b"[" * 100_000), "line 3"),
        (exported.replace(b'"version":1', b'"version":2'), "newer hit"),
    ]:
        assert words in target.refuses(data)


def test_a_failed_export_leaves_nothing_that_looks_whole(source, target, scratch):
    set_all(source, {"a": 1})
    kept = scratch / "out" / "counters.csv"
    kept.parent.mkdir()
    kept.write_text("yesterday's")
    with Relay(source.daemon, b"HIT.NEXT", 2, delivers=False) as hit:
        hit.failing("export", "-o", kept)
    assert kept.read_text() == "yesterday's" and list(kept.parent.iterdir()) == [kept]
    for flags in ([], ["--json"]):
        with Relay(source.daemon, b"HIT.NEXT", 2, delivers=False) as hit:
            assert "the export failed" in target.refuses(hit.failing("export", *flags).stdout)


def test_a_full_disk_leaves_no_file(source, scratch):
    source.takes(table({b"key%d" % i: i for i in range(1000)}))
    folder = scratch / "out"
    folder.mkdir()
    done = source.failing("export", "-o", folder / "all.csv", restore_signals=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
    assert b"cannot write to" in done.stderr and not any(folder.iterdir())


@pytest.mark.parametrize("first_key", [b"a" * size for size in range(6, 9)])
def test_a_killed_csv_export_is_noticed(source, target, first_key):
    """Rows are 16 bytes, so the first one moves the end of a full pipe across the end of a row."""
    source.takes(table({first_key: 1} | {b"key%09d" % i: 1 for i in range(6000)}))
    with subprocess.Popen([program("hit"), *source.flags, "export"],
                          stdout=subprocess.PIPE) as export:
        select.select([export.stdout], [], [], PATIENCE_S)
        export.kill()
        export.wait(PATIENCE_S)
        assert "the export is cut off" in target.refuses(export.stdout.read())


def test_a_file_takes_its_format_from_its_name_and_keeps_its_mode(source, scratch):
    path = scratch / "all.jsonl"
    path.touch(0o640)
    source("export", "-o", path)
    assert path.read_text().endswith('{"end":true,"rows":0}\n')
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_terminal_gets_progress(source, target, scratch):
    set_all(source, {"a": 1, "b": 2})
    assert "Exporting [" in source.on_terminal("export", "-o", scratch / "a.csv")
    shown = target.on_terminal("import", scratch / "a.csv")
    assert "Importing [" in shown and shown.endswith("\r\x1b[KImported 2 keys.\n")


def test_a_value_too_large_for_the_daemon_is_found_first(source, start_daemon):
    set_all(source, {"a": 1, "big": "x" * (3 << 20)})
    small = Mover(start_daemon("--memory", "128MiB"))
    assert 'line 3: "big" holds over 2' in small.refuses(source("export", "--json"))
