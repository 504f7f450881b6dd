"""A store whose every part is known, ways to damage it, and ways to look at the result."""

import ctypes
import functools
import os
import re
import shutil
import struct
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import clean_environment, program, run, wait_until

SEGMENT_HEADER_BYTES = 44
FRAME_HEADER_BYTES = 40
FRAMES_PER_SEGMENT = 4
FOLDED_KEYS = 5000
TABLES_THAT_START_A_MERGE = 4
OTHER_USER = 54321

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def contents(folder):
    """Every name, and every file's bytes. The lock holds no data."""
    return {path.relative_to(folder): path.is_file() and path.read_bytes()
            for path in folder.rglob("*") if path.name != "lock"}


def admin(command, data_dir, *arguments, status=0, **options):
    """Returns all that hit-admin said."""
    result = run("hit-admin", command, "--data-dir", data_dir, *arguments, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def hand_to_other_user(daemon, monkeypatch):
    """The build folder may be closed to others, so the programs run from a copy."""
    folder = daemon.data_dir.parent
    (folder / "bin").mkdir()
    for name in "hitd", "hit-admin", "hit-compact":
        shutil.copy(program(name), folder / "bin")
    monkeypatch.setenv("HITD_BIN_DIR", str(folder / "bin"))
    for path in folder, *folder.rglob("*"):
        os.chown(path, OTHER_USER, OTHER_USER)
    daemon.prefix = ["setpriv", f"--reuid={OTHER_USER}", f"--regid={OTHER_USER}", "--clear-groups"]


def owners(folder):
    return {path.lstat().st_uid for path in (folder, *folder.rglob("*"))}


def killed_at(call, count, trace):
    """Options for run(), to kill the program as it makes that system call for that time."""
    prefix = ["strace", "-o", str(trace), "-e", f"trace={call}",
              "-e", f"inject={call}:signal=KILL:when={count}"]
    # LeakSanitizer needs ptrace for itself.
    options = {"prefix": prefix, "env": clean_environment(ASAN_OPTIONS="detect_leaks=0")}
    if run("hit-admin", "--version", **options).returncode != 0:
        pytest.skip("this user may not trace a process")
    return options


@functools.cache
def xxh3_function():
    function = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    function.argtypes = ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64
    function.restype = ctypes.c_uint64
    return function


def xxh3(data, seed=0):
    return xxh3_function()(bytes(data), len(data), seed)


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def flip(path, offset):
    overwrite(path, offset, bytes([path.read_bytes()[offset] ^ 0x55]))


def frame_offsets(segment):
    """In a sealed segment, the last is the end marker's."""
    data, offset, offsets = segment.read_bytes(), SEGMENT_HEADER_BYTES, []
    while offset < len(data):
        offsets.append(offset)
        offset += FRAME_HEADER_BYTES + struct.unpack_from("<I", data, offset)[0]
    return offsets


def folded_key(number):
    return f"folded:{number:05}"


@dataclass
class Store:
    """Totals in two table files, the newer of which changes and deletes keys of the older. Then a
    log of three segments, as a kill leaves it when compaction is behind."""

    root: Path
    folded: dict  # By key; 0 for one that is deleted.
    frames: list  # The sequence of each in the log, and the totals that it sets.

    def copy_to(self, root):
        return Store(shutil.copytree(self.root, root), self.folded, self.frames)

    @property
    def segments(self):
        return sorted((self.root / "log").iterdir())

    @property
    def tables(self):
        return sorted((self.root / "totals").glob("*.sst"))

    @property
    def manifest(self):
        return self.root / "totals" / (self.root / "totals/CURRENT").read_text().strip()

    def totals(self, without_frames=()):
        """Those to leave out are counted from 0."""
        totals = dict(self.folded)
        for index, (_, changes) in enumerate(self.frames):
            for key, total in changes.items():
                totals[key] = totals.get(key, 0) if index in without_frames else total
        return totals

    def rewrite_state(self, offset, data):
        """Changes the newest state's bytes, and keeps its block's checksum right."""
        table = self.tables[-1]
        old = table.read_bytes()
        # The row's name, and a tag that says that it is no deletion.
        row = re.search(rb"\xffstate\x01.{7}", old, re.DOTALL)
        start, end = next(
            (start, end) for end in range(row.end() + 300, len(old))
            if old[end - 3:end - 1] == bytes(2)
            for start in range(row.start(), max(row.start() - 4096, -1), -1)
            if old[end + 1:end + 5] == struct.pack("<Q", xxh3(old[start:end]))[:4])
        overwrite(table, row.end() + offset, data)
        overwrite(table, end + 1, struct.pack("<Q", xxh3(table.read_bytes()[start:end]))[:4])


def build_store(daemon):
    root = daemon.data_dir
    spare = root.parent / "spare"
    (spare / "log").mkdir(parents=True)
    totals, frames = {}, []

    def add(deltas):
        assert client.call("HIT.ADD", *(word for pair in deltas.items() for word in pair)) == "OK"
        totals.update({key: totals.get(key, 0) + delta for key, delta in deltas.items()})
        return {key: totals[key] for key in deltas}

    def table_count():
        return len(list(root.glob("totals/*.sst")))

    with daemon.start().connect() as client:
        assert client.call("HIT.COMPACT") == "OK"
        folds_until_merge = TABLES_THAT_START_A_MERGE - table_count()
        add({folded_key(i): i + 1 for i in range(FOLDED_KEYS)})
        assert client.call("HIT.ONCE", "folded-writer", 7, "INCRBY", "once", 5) == 5
        totals["once"] = 5
        for _ in range(folds_until_merge):
            add({"shared": 1})
            assert client.call("HIT.COMPACT") == "OK"
        wait_until(lambda: table_count() == 1)
        add({folded_key(i): 1_000_000 for i in range(0, FOLDED_KEYS, 10)})
        deleted = [folded_key(i) for i in range(5, FOLDED_KEYS, 10)]
        assert client.call("DEL", *deleted) == len(deleted)
        totals.update(dict.fromkeys(deleted, 0))
        assert client.call("HIT.COMPACT") == "OK"
        assert table_count() == 2
        folded = dict(totals)
        shutil.copytree(root / "totals", spare / "totals")

        for number in range(3):
            if number > 0:
                assert client.call("HIT.COMPACT") == "OK"
            [segment] = daemon.segments()
            os.link(segment, spare / "log" / segment.name)
            for _ in range(FRAMES_PER_SEGMENT):
                changes = add({"shared": 1, f"logged:{len(frames)}": 1 + len(frames)})
                sequence = struct.unpack_from("<Q", segment.read_bytes(),
                                              frame_offsets(segment)[-1] + 4)[0]
                frames.append((sequence, changes))
    daemon.kill()
    return Store(spare, folded, frames)


def read_totals(daemon, keys):
    with daemon.connect() as client:
        return dict(zip(keys, client.totals(keys)))


def key_count(daemon):
    return int(re.match(r"keys=(\d+)", daemon.info().get("db0", "keys=0"))[1])


def holds_exactly(daemon, totals):
    assert read_totals(daemon, totals) == totals
    assert key_count(daemon) == sum(map(bool, totals.values()))
    return True


@dataclass
class Damage:
    file: Path
    offset: int = None
    lost_frames: range = range(0)  # Counted from 0.


def flip_in_frame(store, segment, frame, offset):
    path = store.segments[segment]
    start = frame_offsets(path)[frame]
    flip(path, start + offset)
    index = segment * FRAMES_PER_SEGMENT + frame
    return Damage(path, start, range(index, index + (frame < FRAMES_PER_SEGMENT)))


def frames_of(segment):
    return range(segment * FRAMES_PER_SEGMENT, (segment + 1) * FRAMES_PER_SEGMENT)


def remove_segment(store, segment):
    path = store.segments[segment]
    path.unlink()
    return Damage(path, SEGMENT_HEADER_BYTES, frames_of(segment))


def flipped_byte_in_a_synced_frame(store):
    return flip_in_frame(store, 2, 1, FRAME_HEADER_BYTES + 3)


def flipped_length_of_a_synced_frame(store):
    return flip_in_frame(store, 2, 0, 2)


def flipped_byte_in_a_sealed_segment(store):
    return flip_in_frame(store, 0, FRAMES_PER_SEGMENT - 1, FRAME_HEADER_BYTES + 3)


def flipped_byte_in_an_end_marker(store):
    return flip_in_frame(store, 1, FRAMES_PER_SEGMENT, 5)


def flipped_byte_in_a_segment_header(store):
    flip(store.segments[1], 20)
    return Damage(store.segments[1], 0)


def truncated_sealed_segment(store):
    offset = frame_offsets(store.segments[1])[2]
    os.truncate(store.segments[1], offset + 10)
    return Damage(store.segments[1], offset, frames_of(1)[2:])


def foreign_segment(store):
    """Its header and its frames are sound, for a store with another identity."""
    path = store.segments[1]
    data, offsets = bytearray(path.read_bytes()), frame_offsets(path)
    data[12:28] = os.urandom(16)
    salt = xxh3(data[:36])
    struct.pack_into("<Q", data, 36, salt)
    for start, end in zip(offsets, [*offsets[1:], len(data)]):
        sign_frame(data, salt, start, end)
    path.write_bytes(data)
    return Damage(path, 0, frames_of(1))


def sign_frame(data, salt, start, end):
    seed = (salt + start) % 2**64
    struct.pack_into("<Q", data, start + 28, xxh3(data[start + FRAME_HEADER_BYTES:end], seed))
    struct.pack_into("<I", data, start + 36, xxh3(data[start:start + 36], seed) & 0xffffffff)


def malformed_record_under_a_right_checksum(store):
    path = store.segments[1]
    data, (start, end, *_) = bytearray(path.read_bytes()), frame_offsets(path)
    data[start + FRAME_HEADER_BYTES] = 0xff
    sign_frame(data, xxh3(data[:36]), start, end)
    path.write_bytes(data)
    return Damage(path, start, frames_of(1)[:1])


def missing_first_segment(store):
    return remove_segment(store, 0)


def missing_middle_segment(store):
    return remove_segment(store, 1)


def missing_last_segment(store):
    return remove_segment(store, 2)


def missing_log_folder(store):
    first = store.segments[0]
    shutil.rmtree(store.root / "log")
    return Damage(first, SEGMENT_HEADER_BYTES, range(len(store.frames)))


def missing_current(store):
    (store.root / "totals/CURRENT").unlink()
    return Damage(store.root / "totals/CURRENT")


def garbled_current(store):
    (store.root / "totals/CURRENT").write_bytes(b"\x1b[2Jnonsense")
    return Damage(store.root / "totals")


def missing_manifest(store):
    store.manifest.unlink()
    return Damage(store.manifest)


def flipped_byte_in_the_manifest(store):
    flip(store.manifest, 20)
    return Damage(store.manifest)


def truncated_manifest(store):
    """It forgets the newer table, whether or not RocksDB notices."""
    os.truncate(store.manifest, store.manifest.stat().st_size * 3 // 4)
    return Damage(store.root)


def table_without_its_end(store):
    os.truncate(store.tables[0], store.tables[0].stat().st_size - 100)
    return Damage(store.tables[0])


def missing_database(store):
    shutil.rmtree(store.root / "totals")
    return Damage(store.root / "totals")


def missing_table(store):
    path = store.tables[0]
    path.unlink()
    return Damage(path)


def truncated_table(store):
    os.truncate(store.tables[0], store.tables[0].stat().st_size // 2)
    return Damage(store.tables[0])


def flipped_byte_in_a_table(store):
    flip(store.tables[0], store.tables[0].stat().st_size // 2)
    return Damage(store.tables[0])


def newer_segment(store):
    header = bytearray(store.segments[2].read_bytes()[:36])
    struct.pack_into("<I", header, 8, 99)
    overwrite(store.segments[2], 0, header + struct.pack("<Q", xxh3(header)))
    return Damage(store.segments[2])


def newer_state(store):
    store.rewrite_state(0, struct.pack("<I", 99))
    return Damage(store.root / "totals")


LOG_DAMAGE = [
    flipped_byte_in_a_synced_frame, flipped_length_of_a_synced_frame,
    flipped_byte_in_a_sealed_segment, flipped_byte_in_an_end_marker,
    flipped_byte_in_a_segment_header, truncated_sealed_segment, foreign_segment,
    malformed_record_under_a_right_checksum, missing_first_segment, missing_middle_segment,
    missing_last_segment, missing_log_folder]
DAMAGE_THAT_SPARES_THE_ROWS = [
    missing_current, garbled_current, missing_manifest, flipped_byte_in_the_manifest,
    truncated_manifest, table_without_its_end]
DAMAGE_THAT_STOPS_THE_START = [
    *LOG_DAMAGE, *DAMAGE_THAT_SPARES_THE_ROWS, missing_database, missing_table, truncated_table]
NEWER_FORMATS = [newer_segment, newer_state]


def names_the_place(text, damage):
    return any(str(damage.file) in line
               and (damage.offset is None or re.search(rf"offset {damage.offset}\b", line))
               for line in text.splitlines())
