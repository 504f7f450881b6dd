"""What hit import does to a store. tests/client/transfer has the many forms of a file."""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest

from harness import PATIENCE_S, Connection, clean_environment, program, wait_until
from transfers import Mover, Relay, table

INT64_MAX = 2**63 - 1
THREE_BATCHES = {b"k%d" % i: i + 1 for i in range(20_000)}


@pytest.fixture
def hit(daemon):
    return Mover(daemon)


def test_it_sets_totals_and_invents_no_history(hit, scratch):
    (scratch / "a.csv").write_text("Page;Hits\n/a;5\n/b;-2\n")
    assert hit("import", scratch / "a.csv", "--dry-run") == b"2\n" and hit.contents() == {}
    for _ in range(2):
        assert json.loads(hit("import", scratch / "a.csv", "--json"))["imported"] == 2
        assert hit.rows("HISTORY") == [[b"/a", 5], [b"/b", -2]]


def test_a_prefix_and_a_database_choose_what_goes_where(hit):
    hit("import", "-", "--prefix", "a", "--db", "3", stdin=b"a1,1\nb1,2\n")
    assert hit("list", "--db", "3") == b"a1\n" and hit.contents() == {}


def test_faults_far_down_are_found_before_anything_is_applied(hit):
    rows = table(THREE_BATCHES)
    assert 'line 20001: the count "many"' in hit.refuses(rows + b"z,many\n")
    assert 'line 20001: "k7" is on line 8 too' in hit.refuses(rows + b"k7,8\n", "--replace")
    assert "line 20001: the key" in hit.refuses(rows + b"k" * 16385 + b",1\n")
    hit("add", "k19999")
    assert 'line 20000: "k19999" holds 1, and the import has 20000' in hit.refuses(rows)
    hit.takes(rows, "--replace")
    assert hit.contents() == THREE_BATCHES


def test_a_first_row_is_not_guessed_to_be_a_header_or_a_counter(hit):
    for rows in (b"apple,many\npear,1\n", b"/a,five\n/b,1\n", b"page:a,oops\npage:b,1\n",
                 b"home_page,oops\nhelp_page,1\n", b"Apple,many\npear,1\n"):
        assert "line 1: the count" in hit.refuses(rows)
    for rows in (b"page,2026\nhome,5\n", b"Seite;2026\n/a;5\n", b"url,0\n/a,5\n"):
        assert "--no-header" in hit.refuses(rows)
    for rows in (b"value,c\n10,3\n", b"7,oops\n8,1\n"):
        assert "--count-column" in hit.refuses(rows)
    for header in (b"slug,x", b"x,play_count", b"x,max(n)", b"Fruit,Sold"):
        assert "took line 1 as the header" in hit.takes(header + b"\npear,1\n")
    hit.takes(b"fruit,sold\nplum,2\n", "--skip-lines", 1)
    hit.takes(b"page,2026\n/a,5\n", "--no-header")
    hit.takes(b"sold,user_id\n10,3\n")
    assert hit.contents() == {b"pear": 1, b"plum": 2, b"page": 2026, b"/a": 5, b"3": 10}


@pytest.mark.parametrize("form, flags", [
    (b"%(key)s\t%(count)d\n", []), (b"%(count)d\t%(key)s\n", ["--count-column", "1"])])
def test_no_key_makes_mysql_pass_for_a_spreadsheet(hit, form, flags):
    written = {b'"a phrase"': b'"a phrase"', b'"404"': b'"404"', b" 7": b" 7", b"cr\r": b"cr\r",
               b"'90s": b"'90s", b"a\\b": b"a\\\\b", b"t\tn\n": b"t\\tn\\n", b"\\N": b"\\\\N"}
    rows = b"".join(form % {b"key": key, b"count": 1} for key in written.values())
    assert "--dialect" in hit.refuses(rows + form % {b"key": b'"a""b"', b"count": 1})
    assert "--dialect" in hit.refuses(form % {b"key": b'"404"', b"count": 1})
    hit.takes(rows, *flags)
    assert hit.contents() == dict.fromkeys(written, 1)


def test_a_spreadsheet_with_tabs_is_known_by_its_quotes(hit):
    for rows in (b'"a"\t"1"\n', b'x\t1\nb\t"2"\n', b'"c""d"\t3\n', b"e \t 4\n", b'"f"\t5\r\n'):
        hit.takes(rows)
    assert hit.contents() == {b"a": 1, b"x": 1, b"b": 2, b'c"d': 3, b"e": 4, b"f": 5}


def test_very_wide_rows_do_not_add_up_in_memory(hit, scratch):
    def peak_kib(rows):
        path = scratch / "wide.csv"
        path.write_bytes(b"".join(b"k%d,1" % i + b"," * 600_000 + b"\n" for i in range(rows)))
        command = [program("hit"), *hit.flags, "import", "--delimiter", ",", path]
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
        assert status == 0
        return usage.ru_maxrss

    few = peak_kib(2)
    assert peak_kib(12) - few < 100 << 10


def test_a_dropped_apostrophe_is_reported(hit):
    assert "dropped the apostrophe" in hit.takes(b"'90s,1\n''80s,2\n")
    assert hit.contents() == {b"90s": 1, b"'80s": 2}


@pytest.mark.parametrize("start", [-60, 4_102_444_800])
def test_history_that_the_daemon_would_refuse_is_found_first(hit, start):
    assert "line 2: its history" in hit.refuses(
        b'{"format":"hitd-export","version":1,"zone":"UTC"}\n'
        b'{"key":"a","total":1,"history":"m%d=1"}\n{"end":true}\n' % start)


def test_conflicts_are_listed_from_the_top(hit):
    hit.takes(table({b"k%d" % i: 0 for i in range(3, 50)}))
    hit("set", "k1", "text")
    hit("limit", "k2", "5", "1h")
    lines = hit.refuses(table({b"k%d" % i: 1 for i in range(50)})).splitlines()
    assert lines[0].endswith('line 2: "k1" holds "text", and the import has 1')
    assert lines[1].startswith('line 3: "k2" holds a limit') and lines[5] == "and 44 more"


def test_add_sums_repeats_and_refuses_what_cannot_be_added(hit):
    hit.takes(table({b"a": 10, b"high": INT64_MAX - 1}))
    hit("set", "text", "hello")
    assert "overflow" in hit.refuses(b"a,1\nhigh,1\nhigh,1\n", "--add")
    assert "line 2: the rows of" in hit.refuses(b"b,%d\nb,1\n" % INT64_MAX, "--add")
    assert "no counter" in hit.refuses(b"a,1\ntext,1\n", "--add")
    hit.takes(b"a,1\nb,2\na,3\n", "--add")
    assert hit.totals("a", "b") == [14, 2]


def test_a_finished_add_is_not_added_twice_however_the_file_is_saved(hit):
    hit.takes(b"a,1\nb,2000\n", "--add")
    assert "already added" in hit.takes(b"count;key\r\n2 000;b\r\n1;a\r\n", "--add")
    assert hit.totals("a", "b") == [1, 2000]
    hit.takes(b"a,1\nb,2000\n", "--add", "--again")
    hit.takes(b"a,2000\nb,1\n", "--add")
    hit.takes(b"a,1\nb,2000\n", "--add", "--db", "1")
    assert hit.totals("a", "b") == [2002, 4001] and hit("get", "--db", "1", "a") == b"1\n"


@pytest.mark.parametrize("command, nth, delivers", [
    (b"HIT.IMPORT", 2, False), (b"HIT.IMPORT", 2, True), (b"HIT.SETNOTE", 4, False)])
def test_an_interrupted_add_resumes_after_a_crash(hit, daemon, command, nth, delivers):
    with Relay(daemon, command, nth, delivers) as cut_off:
        done = cut_off.failing("import", "-", "--add", stdin=table(THREE_BATCHES))
    assert b"resumes" in done.stderr
    daemon.kill()
    daemon.start()
    assert "resumed after" in hit.takes(table(dict(reversed(THREE_BATCHES.items()))), "--add")
    assert hit.contents() == THREE_BATCHES


def test_an_add_again_that_is_cut_off_at_its_end_is_not_to_be_repeated(hit, daemon):
    hit.takes(b"a,1\n", "--add")
    with Relay(daemon, b"HIT.SETNOTE", 2, delivers=True) as cut_off:
        done = cut_off.failing("import", "-", "--add", "--again", stdin=b"a,1\n")
    assert b"without --again" in done.stderr
    hit.takes(b"a,1\n", "--add")
    assert hit.totals("a") == [2]


def test_size_of_takes_over_a_counter_file(hit, scratch):
    path = scratch / "hits.dat"
    path.write_bytes(b"." * 1234)
    hit("import", "--size-of", path, "visits")
    hit("import", "--size-of", path, "all", "--add")
    path.write_bytes(b"." * 1300)
    assert b"holds 1234" in hit.failing("import", "--size-of", path, "visits").stderr
    assert b"already added" in hit.succeeding("import", "--size-of", path, "all", "--add").stderr
    assert hit.contents() == {b"all": 1234, b"visits": 1234}
    assert b"not a regular file" in hit.failing("import", "--size-of", scratch, "k").stderr
    assert b"No such file" in hit.failing("import", "--size-of", scratch / "none", "k").stderr


@pytest.mark.parametrize("arguments, words", [
    ("", b"give a FILE"), ("--size-of f", b"needs a KEY"), ("f --again", b"goes with --add"),
    ("f --add --replace", b"excludes"), ("f --values", b"go with --from-redis"),
    ("/no/such.csv", b"cannot open /no/such.csv"), ("/", b"Is a directory"),
])
def test_bad_usage_is_explained(hit, arguments, words):
    assert words in hit.failing("import", *arguments.split()).stderr


class Redis:
    def __init__(self, path, port):
        self.socket = path
        self.port = port

    def pipeline(self, *commands):
        with Connection(self.socket) as connection:
            return connection.pipeline(commands)


@pytest.fixture
def redis(scratch):
    """Redis's checking tool is the server itself when it is run under the server's name."""
    program = scratch / "redis-server"
    program.symlink_to(shutil.which("redis-check-rdb"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        server = Redis(scratch / "redis.sock", probe.getsockname()[1])
    command = [program, "--bind", "127.0.0.1", "--port", str(server.port), "--save", "",
               "--unixsocket", server.socket, "--logfile", "redis.log"]
    log = scratch / "redis.log"
    with subprocess.Popen(command, cwd=scratch) as process:
        try:
            wait_until(lambda: log.exists() and "ready to accept" in log.read_text().lower())
            yield server
        finally:
            process.kill()
            process.wait(PATIENCE_S)


def test_redis_gives_its_counters_and_their_expiry(hit, daemon, redis):
    redis.pipeline(("MSET", "a", 1, b"\xff\0", -INT64_MAX - 1, "text", "007", "k" * 16385, 1),
                   ("SET", "brief", 2, "EX", 1000), ("HSET", "hash", "f", 1), ("SELECT", 2),
                   ("MSET", "p*1", 3, "px", 4))
    expiry_ms = time.time() * 1000 + 1_000_000
    remarks = hit.succeeding("import", "--from-redis", f"127.0.0.1:{redis.port}").stderr.decode()
    assert hit.contents() == {b"a": 1, b"\xff\0": -INT64_MAX - 1, b"brief": 2}
    assert daemon.call("PEXPIRETIME", "brief") == pytest.approx(expiry_ms, abs=PATIENCE_S * 1000)
    assert daemon.call("TTL", "a") == -1
    for words in ('"text": strings', '"hash": hashes', "over 16 KiB", "2 keys in database 2"):
        assert words in remarks
    hit.succeeding("import", "--from-redis", redis.socket, "--values")
    hit.succeeding("import", "--from-redis", redis.socket, "--redis-db", 2, "--prefix", "p*")
    assert daemon.call("MGET", "text", "p*1", "px") == [b"007", b"3", None]


def test_redis_takes_a_password_that_is_never_shown(hit, redis, scratch):
    redis.pipeline(("SET", "a", 1), ("ACL", "SETUSER", "ro", "on", ">r@/:", "~*", "+@read"),
                   ("CONFIG", "SET", "requirepass", "sesame"))
    source = ["import", "--from-redis", str(redis.socket)]
    assert b"REDISCLI_AUTH" in hit.failing(*source).stderr
    wrong = hit.failing("import", "--from-redis", f"redis://:guess@127.0.0.1:{redis.port}").stderr
    assert b"WRONGPASS" in wrong and b"guess" not in wrong
    (scratch / "password").write_text("sesame\n")
    assert hit(*source, "--redis-password-file", scratch / "password") == b"1\n"
    assert hit(*source, env=clean_environment(REDISCLI_AUTH="sesame")) == b"1\n"
    assert hit("import", "--from-redis", f"redis://ro:r%40%2F:@127.0.0.1:{redis.port}/0") == b"1\n"


def test_a_misplaced_password_is_not_shown(hit, daemon, scratch):
    for address in ("ann:sesame@cache/0", f"unix://{scratch}/none?password=sesame",
                    f"unix://:sesame@{daemon.socket}"):
        done = hit.failing("import", "--from-redis", address, cwd=scratch)
        assert done.stderr and b"sesame" not in done.stderr


def test_an_add_from_redis_resumes_although_redis_has_moved(hit, daemon, redis):
    redis.pipeline(("MSET", *(word for key in THREE_BATCHES for word in (key, 1))))
    with Relay(daemon, b"HIT.IMPORT", 1, delivers=True) as cut_off:
        cut_off.failing("import", "--add", "--from-redis", redis.socket)
    early = hit.contents()
    assert 0 < len(early) < len(THREE_BATCHES)
    gone = list(early)[::2]
    redis.pipeline(("MSET", *(word for key in THREE_BATCHES for word in (key, 100))),
                   ("DEL", *gone))
    hit.succeeding("import", "--add", "--from-redis", f"127.0.0.1:{redis.port}")
    assert hit.contents() == dict.fromkeys(THREE_BATCHES, 100) | early
    again = hit.succeeding("import", "--add", "--from-redis", redis.socket)
    assert b"already added" in again.stderr
