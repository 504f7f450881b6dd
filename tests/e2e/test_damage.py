"""What hitd makes of a data folder that a crash, a disk or a person has harmed."""

import os

import pytest

import stores
from harness import Error
from stores import contents, flip, frame_offsets, holds_exactly, names_the_place


def goes_on_from(daemon, totals):
    assert holds_exactly(daemon.start(), totals)
    assert daemon.call("INCR", "shared") == totals["shared"] + 1
    daemon.kill()
    return holds_exactly(daemon.start(), totals | {"shared": totals["shared"] + 1})


def test_no_damage(store, stopped):
    assert goes_on_from(stopped, store.totals())


@pytest.mark.parametrize("kept_bytes", [1, 39, 40, 50])
def test_torn_tail(store, stopped, kept_bytes):
    tail = store.segments[-1]
    os.truncate(tail, frame_offsets(tail)[-1] + kept_bytes)
    assert f"{tail} ends in {kept_bytes} bytes" in stopped.start().log()
    stopped.kill()
    assert goes_on_from(stopped, store.totals(without_frames=[len(store.frames) - 1]))


def test_zero_padded_tail(store, stopped):
    os.truncate(store.segments[-1], 64 << 10)
    assert goes_on_from(stopped, store.totals())


def test_returned_segments_that_were_folded_count_for_nothing(store, stopped):
    returned = {path: path.read_bytes() for path in store.segments}
    total = stopped.start().call("INCRBY", "shared", 100)
    assert stopped.call("DEL", "logged:0") == 1
    stopped.stop()
    for path, data in returned.items():
        assert not path.exists()
        path.write_bytes(data)
    assert goes_on_from(stopped, store.totals() | {"shared": total, "logged:0": 0})
    assert stopped.call("HIT.COMPACT") == "OK"
    assert len(store.segments) == 1


@pytest.mark.parametrize("harm", stores.DAMAGE_THAT_STOPS_THE_START)
def test_damage_stops_the_start_and_nothing_changes(store, stopped, harm):
    damage = harm(store)
    before = contents(store.root)
    said = stopped.refuses_to_start()
    assert names_the_place(said, damage), said
    assert f"hit-admin repair --data-dir {store.root}" in said
    assert contents(store.root) == before
    assert not stopped.socket.exists()


@pytest.mark.parametrize("harm", stores.NEWER_FORMATS)
def test_a_newer_format_stops_the_start_and_nothing_changes(store, stopped, harm):
    damage = harm(store)
    before = contents(store.root)
    said = stopped.refuses_to_start()
    assert f"{damage.file} has format version 99" in said
    assert "upgrade hitd" in said and "repair" not in said
    assert contents(store.root) == before


def test_missing_database_after_a_clean_stop_is_not_taken_for_a_new_store(daemon):
    daemon.call("INCR", "k")
    daemon.stop()
    for path in (daemon.data_dir / "totals").iterdir():
        path.unlink()
    assert "is missing or empty" in daemon.refuses_to_start()


def test_a_corrupt_block_met_at_run_time_gives_errors_and_no_wrong_total(store, stopped):
    table = store.tables[0]
    flip(table, table.stat().st_size // 2)
    totals = store.totals()
    with stopped.start().connect() as client:
        replies = {key: client.call("GET", key) for key in totals}
        unreadable = [key for key, reply in replies.items() if isinstance(reply, Error)]
        assert 0 < len(unreadable) < len(totals) // 10
        for key in totals.keys() - unreadable:
            assert int(replies[key] or 0) == totals[key]
        for command in ("GET", "INCR", "DEL", "EXISTS", "GET"):
            refusal = client.call(command, unreadable[0])
            assert isinstance(refusal, Error) and table.name in refusal
        assert isinstance(client.call("HIT.ADD", "shared", 1, unreadable[0], 1), Error)
        assert client.call("INCR", "shared") == totals["shared"] + 1
