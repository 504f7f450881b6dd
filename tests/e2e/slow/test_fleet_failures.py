"""The fleet stays exact through lost requests, killed processes, lost data, restores and clones."""

import contextlib
import itertools
import random
import shutil
import ssl
import threading
import time

import pytest

from clickhouse import PASSWORD, Cluster, sql
from fleets import Fleet, Proxy, contents, count, plant_history
from harness import PATIENCE_S, run, wait_until
from probes import output_of


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("clickhouse"), 2) as started:
        yield started


@pytest.fixture
def fleet(cluster):
    return Fleet([shard.url for shard in cluster.shards], "game").init()


@pytest.fixture
def proxy(fleet):
    with Proxy(fleet.urls[0]) as started:
        yield started


@pytest.fixture
def copy_of(make_daemon):
    """Returns a daemon, not yet started, on a copy of a daemon's folder."""
    def copy(daemon):
        duplicate = make_daemon(*daemon.flags)
        daemon.stop()
        shutil.copytree(daemon.data_dir, duplicate.data_dir)
        daemon.start()
        return duplicate

    return copy


@contextlib.contextmanager
def load_on(daemons):
    stopping = threading.Event()

    def work(daemon, choices):
        while not stopping.wait(0.005):
            commands = [("INCRBY", f"k{choices.randrange(3000)}", choices.randrange(-2, 9))
                        for _ in range(200)]
            commands += [(verb, f"k{choices.randrange(3000)}") for verb in ("DEL", "HIT.FORGET")]
            with contextlib.suppress(OSError), daemon.connect() as client:
                client.pipeline(commands)

    threads = [threading.Thread(target=work, args=(daemon, random.Random(seed)))
               for seed, daemon in enumerate(daemons)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def wait_for_a_shipment_from_each(fleet, host_count):
    def stamps():
        return dict(fleet.sql("SELECT origin, max(stamp) FROM hitd.shipments "
                              "WHERE kind = 'confirmed' GROUP BY origin"))

    before = stamps()
    wait_until(lambda: len(stamps().items() - before.items()) == host_count)


def lose_inserts(proxy, is_lost):
    def handle(request):
        if request.statement.startswith("INSERT") and is_lost(request):
            return None
        return proxy.forward(request)

    proxy.handle = handle


def test_three_busy_hosts_add_up_after_kills(cluster, fleet, proxy, start_daemon):
    hosts = [start_daemon() for _ in range(3)]
    caught, killed, halves = threading.Event(), threading.Event(), []

    def deliver_half_and_stall(request):
        if "total_rows" not in request.statement:
            return proxy.forward(request)
        halves.append(request)
        proxy.forward(request._replace(body=request.body[:len(request.body) // 2]))
        caught.set()
        killed.wait(PATIENCE_S)

    shippers = [fleet.start_shipper(host, "--every", "100ms", url=url)
                for host, url in zip(hosts, [proxy.url, *fleet.urls])]
    try:
        with load_on(hosts):
            wait_for_a_shipment_from_each(fleet, 3)
            cluster.shards[1].kill()
            for words in (["get", "k1"], ["sum"], ["top"], ["history", "k1"], ["status"]):
                refused = fleet.run(*words)
                assert (refused.returncode, refused.stdout) == (2, ""), words
            cluster.shards[1].start()
            wait_for_a_shipment_from_each(fleet, 3)

            proxy.handle = deliver_half_and_stall
            assert caught.wait(PATIENCE_S)
            shippers[0].kill()
            killed.set()
            shippers.append(fleet.start_shipper(hosts[0], "--every", "100ms"))
            wait_for_a_shipment_from_each(fleet, 3)

            hosts[2].kill()
            hosts[2].start()
            wait_for_a_shipment_from_each(fleet, 3)
        # The first may have begun before the load ended.
        for _ in range(2):
            wait_for_a_shipment_from_each(fleet, 3)
        assert [shipper.poll() for shipper in shippers[1:]] == [None] * 3
    finally:
        for shipper in shippers:
            shipper.kill()
            shipper.wait(PATIENCE_S)
    assert proxy.forward(halves[0])[0] == 200
    assert len(fleet.totals()) > 2000
    fleet.check_equals(*hosts)


@pytest.mark.parametrize("flags, removal",
                         [([], "DEL"), ([], "HIT.FORGET"), (["--prefix", "b"], "DEL")], ids=str)
def test_any_insert_may_be_lost_and_come_late_or_twice(fleet, proxy, daemon, flags, removal):
    count(daemon, a=1)
    fleet.ship(daemon)
    for victim in itertools.count():
        count(daemon, a=1, b=2, **{f"b-brief{victim}": 3})
        numbers, sent = itertools.count(), []
        lose_inserts(proxy, lambda request: sent.append(request) or next(numbers) == victim)
        outcome = fleet.try_ship(daemon, *flags, url=proxy.url)
        count(daemon, a=4)
        daemon.call(removal, f"b-brief{victim}")
        assert fleet.ship(daemon)["full"] == (bool(flags) and victim > 0)
        if removal == "HIT.FORGET":
            fleet.ship(daemon)
        for request in reversed(sent):
            assert proxy.forward(request)[0] == 200
        fleet.check_equals(daemon)
        if outcome.returncode == 0:
            break
    assert victim >= 6


def test_a_full_resend_shows_no_dip(fleet, proxy, daemon):
    count(daemon, a=1, b=2, gone=4)
    fleet.ship(daemon)
    daemon.call("DEL", "gone")
    sums = []

    def look(request):
        sums.append(fleet.ask("sum")["sum"])
        return proxy.forward(request)

    proxy.handle = look
    fleet.ship(daemon, "--full", url=proxy.url)
    assert set(sums) == {7} and fleet.ask("sum")["sum"] == 3


def test_changes_that_the_feed_no_longer_has_take_a_full_shipment(fleet, daemon):
    count(daemon, a=1, gone=2)
    fleet.ship(daemon)
    daemon.call("DEL", "gone")
    daemon.call("HIT.NOCHANGES")
    assert fleet.ship(daemon)["full"]
    fleet.check_equals(daemon)


def test_a_shard_that_lost_everything_is_noticed_and_healed(fleet, daemon):
    count(daemon, **{f"k{n}": n for n in range(50)})
    fleet.ship(daemon)
    sql(fleet.urls[1], f"DROP DATABASE {fleet.database}")
    assert "hit-fleet init" in fleet.run("sum").stderr
    fleet.init()
    refused = fleet.run("sum")
    assert (refused.returncode, refused.stdout) == (2, "") and "host0" in refused.stderr
    assert "damaged" in fleet.run("status").stdout
    assert fleet.ship(daemon)["full"]
    fleet.check_equals(daemon)

    # Rows that vanish without their record leave no sign.
    fleet.sql("TRUNCATE TABLE hitd.total_rows_local", shard=1)
    assert fleet.totals() != contents(daemon)[0]
    fleet.ship(daemon, "--full")
    fleet.check_equals(daemon)


def test_losing_a_retired_hosts_counts_must_be_accepted_too(fleet, daemon):
    count(daemon, **{f"k{n}": 1 for n in range(50)})
    fleet.ship(daemon)
    fleet.ask("retire", "host0")
    assert fleet.ask("sum")["sum"] == 50
    sql(fleet.urls[1], f"DROP DATABASE {fleet.database}")
    refused = fleet.init().run("sum")
    assert (refused.returncode, refused.stdout) == (2, "") and "host0" in refused.stderr
    fleet.ask("retire", "host0")
    assert 0 < fleet.ask("sum")["sum"] < 50


def test_a_replaced_shard_takes_the_fleets_retention(fleet):
    fleet.init("--keep-minutes", "30d")
    sql(fleet.urls[0], f"DROP DATABASE {fleet.database}")
    assert fleet.ask("init", "--cluster", "game", url=fleet.urls[0])["ready"]
    assert fleet.sql("SELECT keep_minutes_s FROM hitd.settings FINAL") == [[str(30 * 86400)]] * 2


def test_shards_that_differ_in_retention_are_refused(fleet, daemon):
    halfway = fleet.run("init", "--cluster", "game", "--keep-days", "100d", url=fleet.urls[1])
    for refused in (halfway, fleet.try_ship(daemon)):
        assert refused.returncode == 2 and "differ in retention" in refused.stderr
    fleet.init("--keep-days", "100d").ship(daemon)


def test_the_fleet_hears_of_nothing_that_a_power_cut_could_take_back(fleet, proxy, start_daemon):
    daemon = start_daemon("--sync", "60s")
    count(daemon, a=1)
    pending_syncs = []

    def look(request):
        if request.statement.startswith("INSERT") and "shipments" in request.statement:
            before = int(daemon.info()["log_syncs"])
            daemon.call("HIT.SYNC")
            pending_syncs.append(int(daemon.info()["log_syncs"]) - before)
        return proxy.forward(request)

    proxy.handle = look
    fleet.ship(daemon, url=proxy.url)
    fleet.ship(daemon, "--cloned", "--inherited", "now", url=proxy.url)
    daemon.call("DEL", "a")
    fleet.ship(daemon, url=proxy.url)
    assert pending_syncs == [0] * 6


def test_a_shard_that_went_back_to_a_backup_catches_up(fleet, daemon):
    tables = ["total_rows_local", "history_rows_local", "shipments_local"]
    keys = {f"k{n}": n for n in range(50)}
    count(daemon, **keys)
    fleet.ship(daemon)
    for table in tables:
        fleet.sql(f"CREATE TABLE hitd.old_{table} AS hitd.{table}", shard=1)
        fleet.sql(f"INSERT INTO hitd.old_{table} SELECT * FROM hitd.{table}", shard=1)
    for _ in range(2):
        count(daemon, **keys)
        fleet.ship(daemon)
    for table in tables:
        fleet.sql(f"DROP TABLE hitd.{table}", shard=1)
        fleet.sql(f"RENAME TABLE hitd.old_{table} TO hitd.{table}", shard=1)
    fleet.ship(daemon)
    fleet.check_equals(daemon)


def test_a_new_shard_takes_its_share_and_nothing_counts_twice(cluster, daemon):
    first = cluster.shards[0]

    def restart_as_one_of(shards):
        first.kill()
        first.configure(shards)
        first.start()

    count(daemon, **{f"k{n}": n for n in range(50)})
    fleet = Fleet([first.url], "game")
    try:
        restart_as_one_of([first])
        fleet.init().ship(daemon)
    finally:
        restart_as_one_of(cluster.shards)
    fleet.urls.append(cluster.shards[1].url)
    assert fleet.init().run("sum").returncode == 2
    assert fleet.ship(daemon)["full"]
    assert fleet.sql("SELECT count() > 10 FROM hitd.total_rows_local", shard=1) == [["1"]]
    fleet.check_equals(daemon)


def test_two_shippers_of_one_host_take_turns(fleet, daemon):
    with load_on([daemon]):
        shippers = [fleet.start_shipper(daemon) for _ in range(6)]
        assert [shipper.wait(PATIENCE_S) for shipper in shippers] == [0] * 6
    assert not fleet.ship(daemon)["full"]
    fleet.check_equals(daemon)


def check_stops(fleet, daemon):
    before = fleet.totals()
    for flags in ([], ["--full"], ["--every", "1s"]):
        stopped = fleet.try_ship(daemon, *flags)
        assert stopped.returncode == 1, stopped.stderr
        assert "--restored" in stopped.stderr and "--cloned" in stopped.stderr
    assert fleet.totals() == before


@pytest.mark.parametrize("has_shipped", [True, False])
def test_a_restored_backup_stops_until_told(fleet, daemon, scratch, has_shipped):
    count(daemon, a=1)
    if has_shipped:
        fleet.ship(daemon)
    backup = run("hit-admin", "backup", "--data-dir", daemon.data_dir, scratch / "backup")
    assert backup.returncode == 0, backup.stderr
    count(daemon, a=10, later=5)
    fleet.ship(daemon)
    daemon.stop()
    shutil.rmtree(daemon.data_dir)
    shutil.move(scratch / "backup", daemon.data_dir)
    daemon.start()
    # Its version overtakes the one that the fleet knows.
    for _ in range(50):
        count(daemon, b=1)
    check_stops(fleet, daemon)
    assert fleet.ship(daemon, "--restored")["full"]
    assert not fleet.ship(daemon)["full"]
    fleet.check_equals(daemon)


def test_of_two_copies_that_race_one_stops_and_leaves_no_rows(fleet, proxy, daemon, copy_of):
    count(daemon, a=1)
    fleet.ship(daemon)
    twin = copy_of(daemon).start()
    count(daemon, mine=1)
    count(twin, yours=1)

    def let_the_twin_in_first(request):
        if request.statement.startswith("INSERT"):
            proxy.handle = proxy.forward
            fleet.ship(twin)
        return proxy.forward(request)

    proxy.handle = let_the_twin_in_first
    fleet.ship(daemon, url=proxy.url)
    assert fleet.get("mine", "yours") == [1, 1]
    outcomes = {fleet.try_ship(each).returncode: each for each in (daemon, twin)}
    assert sorted(outcomes) == [0, 1]
    fleet.ship(outcomes[0])
    fleet.check_equals(outcomes[0])


@pytest.fixture
def original(fleet, start_daemon):
    """It has shipped all but the last of its counts."""
    daemon = start_daemon("--allow-flush")
    count(daemon, a=100, b=200, c=300)
    plant_history(daemon, "old", {int(time.time()) - 7200: 400})
    fleet.ship(daemon)
    count(daemon, a=1000)
    return daemon


def hits(fleet, prefix=""):
    """The same by every unit."""
    sums = {sum(n for (key, unit, _), n in fleet.history().items()
                if unit == wanted and key.startswith(prefix.encode()))
            for wanted in ("minute", "hour", "day")}
    assert len(sums) == 1
    return sums.pop()


def test_a_clone_adds_all_that_it_counted_and_nothing_else(fleet, original, copy_of):
    clone = copy_of(original).start()
    count(clone, a=1, new=2, old=4)
    fleet.ship(original)
    check_stops(fleet, clone)
    for _ in range(2):
        fleet.ship(clone, "--cloned")
        assert fleet.totals() == {b"a": 1101, b"b": 200, b"c": 300, b"old": 404, b"new": 2}
        assert hits(fleet) == 2007
    assert fleet.run("sum", "--by-host").stdout == "host0\t2000\nhost1\t7\n"

    clone.call("DEL", "b")
    clone.call("HIT.FORGET", "a")
    fleet.ship(clone)
    count(clone, a=8, b=16)
    fleet.ship(clone)
    assert fleet.get("a", "b") == [1108, 216]
    assert (hits(fleet, "a"), hits(fleet, "b")) == (1108, 216)

    # What it inherited outlasts another prefix, and the loss of the whole fleet.
    fleet.ship(clone, "--prefix", "a")
    assert fleet.get("a", "b") == [1108, 200]
    for url in fleet.urls:
        sql(url, f"DROP DATABASE {fleet.database}")
    fleet.init()
    fleet.ship(clone)
    assert fleet.totals() == {b"a": 8, b"b": 16, b"old": 4, b"new": 2}

    clone.call("FLUSHDB")
    fleet.ship(clone)
    count(clone, c=32)
    fleet.ship(clone)
    fleet.check_equals(clone)


def test_a_restarted_clone_must_be_told_what_it_inherited(fleet, original, copy_of):
    clone, untouched = copy_of(original).start(), copy_of(original).start()
    fleet.ship(original)
    count(clone, a=1)
    check_stops(fleet, clone)
    wait_until(lambda: int(clone.info()["uptime_in_seconds"]) >= 3)
    clone.stop()
    clone.start()
    refused = fleet.try_ship(clone, "--cloned")
    assert refused.returncode == 1 and "--inherited" in refused.stderr
    assert fleet.try_ship(clone, "--cloned", "--inherited", original.socket).returncode == 1
    fleet.ship(clone, "--cloned", "--inherited", untouched.socket)
    assert fleet.get("a") == [1101]

    count(untouched, a=2)
    told = fleet.try_ship(untouched, "--cloned", "--inherited", "now")
    assert told.returncode == 0 and "4 counters as of now" in told.stderr
    count(untouched, a=4)
    fleet.ship(untouched)
    assert fleet.get("a") == [1105]


def test_an_empty_store_in_the_place_of_another_keeps_its_counts(fleet, original):
    original.stop()
    shutil.rmtree(original.data_dir)
    original.start()
    count(original, a=1)
    check_stops(fleet, original)
    assert "--inherited nothing" in fleet.try_ship(original, "--cloned").stderr
    fleet.ship(original, "--cloned", "--inherited", "nothing")
    assert fleet.get("a") == [101]
    assert len({row["host"] for row in fleet.ask("status")}) == 2


def make_certificates(folder, address="127.0.0.1"):
    new_key = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes"]
    output_of(*new_key, "-subj", "/CN=test CA", "-keyout", "ca.key", "-out", "ca.pem", cwd=folder)
    output_of(*new_key, "-subj", "/CN=server", "-addext", f"subjectAltName=IP:{address}",
              "-CA", "ca.pem", "-CAkey", "ca.key", "-keyout", "key.pem", "-out", "cert.pem",
              cwd=folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return context


def test_tls_is_verified_and_the_password_stays_hidden(fleet, daemon, scratch):
    count(daemon, a=1)
    (scratch / "password").write_text(PASSWORD + "\n")
    login = ["--user", "shipper", "--password-file", scratch / "password"]
    trust = ["--ca-file", scratch / "ca.pem"]
    with Proxy(fleet.urls[0], make_certificates(scratch, "127.0.0.2")) as misnamed:
        refused = fleet.try_ship(daemon, *login, *trust, url=misnamed.url)
        assert refused.returncode == 2 and "subject name" in refused.stderr

    with Proxy(fleet.urls[0], make_certificates(scratch)) as proxy:
        proxy.handle = lambda request: (500, b"a request got through")
        assert "--ca-file" in fleet.try_ship(daemon, *login, url=proxy.url).stderr

        proxy.handle = lambda request: (500, f"{PASSWORD} is wrong".encode())
        assert "*** is wrong" in fleet.try_ship(daemon, *login, *trust, url=proxy.url).stderr

        proxy.handle = proxy.forward
        wrong = fleet.try_ship(daemon, "--user", "shipper", *trust, url=proxy.url,
                               HITD_FLEET_PASSWORD="guess")
        assert wrong.returncode == 2 and "Check --user" in wrong.stderr
        assert fleet.totals() == {}
        fleet.ship(daemon, *login, *trust, url=proxy.url)
        assert fleet.ask("sum", "--user", "shipper", *trust, url=proxy.url,
                         HITD_FLEET_PASSWORD=PASSWORD)["sum"] == 1


def test_a_reply_that_is_cut_short_is_no_answer(fleet, proxy, daemon):
    count(daemon, a=1)
    fleet.ship(daemon)

    def cut(request):
        status, reply = proxy.forward(request)
        return status, reply[:-30] if "total_rows" in request.statement else reply

    proxy.handle = cut
    refused = fleet.run("top", url=proxy.url)
    assert (refused.returncode, refused.stdout) == (2, "")
