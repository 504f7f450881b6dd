"""hit-fleet on a database of its own, and a proxy that spoils its requests."""

import collections
import itertools
import json
import subprocess
import threading
import time
import urllib.parse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clickhouse import post, sql
from harness import PATIENCE_S, clean_environment, program

DATABASE_NUMBERS = itertools.count()
UNITS = {"m": "minute", "h": "hour", "d": "day"}


class Fleet:
    def __init__(self, urls, cluster=None):
        self.urls = urls
        self.cluster_flags = ["--cluster", cluster] if cluster else []
        self.database = f"fleet{next(DATABASE_NUMBERS)}"

    def command(self, *arguments, url=None):
        words = [a if isinstance(a, bytes) else str(a) for a in arguments]
        return [program("hit-fleet"), "--url", url or ",".join(self.urls),
                "--database", self.database, *words]

    def run(self, *arguments, url=None, **variables):
        return subprocess.run(self.command(*arguments, url=url), capture_output=True, text=True,
                              errors="surrogateescape", timeout=PATIENCE_S, check=False,
                              env=clean_environment(TZ="UTC", no_proxy="*", **variables))

    def ask(self, *arguments, **options):
        result = self.run("--json", *arguments, **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def init(self, *flags):
        assert self.ask("init", *self.cluster_flags, *flags)["ready"]
        return self

    def ship(self, daemon, *flags, **options):
        return self.ask(*ship_words(daemon), *flags, **options)

    def try_ship(self, daemon, *flags, **options):
        return self.run(*ship_words(daemon), *flags, **options)

    def start_shipper(self, daemon, *flags, url=None):
        with open(daemon.log_path.with_name("shipper"), "ab") as log:
            return subprocess.Popen(self.command(*ship_words(daemon), *flags, url=url), stderr=log,
                                    env=clean_environment())

    def get(self, *keys):
        return [row["total"] for row in self.ask("get", "--", *keys)]

    def sql(self, statement, shard=0):
        return sql(self.urls[shard], statement.replace("hitd.", f"{self.database}."))

    def totals(self):
        """As a dashboard sees them."""
        rows = self.sql("SELECT hex(key), sum(total) FROM hitd.totals GROUP BY key")
        return {bytes.fromhex(key): int(total) for key, total in rows}

    def history(self):
        rows = self.sql("SELECT hex(key), unit, start, sum(hits) AS n FROM hitd.history "
                        "GROUP BY key, unit, start HAVING n != 0")
        return {(bytes.fromhex(key), unit, int(start)): int(n) for key, unit, start, n in rows}

    def check_equals(self, *daemons, prefix=""):
        totals, history = contents(*daemons, prefix=prefix)
        assert self.totals() == totals
        assert self.history() == history
        top = self.ask("top", "-n", 1)
        assert (top["sum"], top["counters"]) == (sum(totals.values()), len(totals))


def name_of(daemon):
    return f"host{daemon.socket.parent.name}"


def ship_words(daemon):
    return ["ship", "--socket", daemon.socket, "--host", name_of(daemon)]


def contents(*daemons, prefix=""):
    """The sum of the hosts' totals and buckets, read by export and so apart from the feed."""
    totals, history = collections.Counter(), collections.Counter()
    for daemon in daemons:
        with daemon.connect() as client:
            client.call("HIT.EXPORT", prefix, "HISTORY")
            while page := client.call("HIT.NEXT"):
                for key, value, *more in page:
                    if isinstance(value, int):
                        totals[key] += value
                    for bucket in more[2].decode().split() if more else []:
                        start, count = bucket[1:].split("=")
                        history[key, UNITS[bucket[0]], int(start)] += int(count)
    return dict(totals), {bucket: count for bucket, count in history.items() if count}


def count(daemon, **deltas):
    with daemon.connect() as client:
        replies = client.pipeline(("INCRBY", key, delta) for key, delta in deltas.items())
    assert all(isinstance(reply, int) for reply in replies), replies


def plant_history(daemon, key, hits, utc_offset_s=0):
    """Gives `key` these hits, by their Unix time, as if hitd had counted them then."""
    words = []
    for letter, length in (("m", 60), ("h", 3600), ("d", 86400)):
        buckets = collections.Counter()
        for moment, amount in sorted(hits.items()):
            buckets[moment - (moment + utc_offset_s) % length] += amount
        words += [f"{letter}{start}={amount}" for start, amount in buckets.items()]
    assert daemon.call("HIT.RESTORE", "REPLACE", "", 0, key, "value", sum(hits.values()), 0, 0,
                       " ".join(words)) == 1


def days_ago(days):
    """Midnight in UTC."""
    return (int(time.time()) // 86400 - days) * 86400


Request = collections.namedtuple("Request", "statement path body headers")


class Proxy(ThreadingHTTPServer):
    """Hands each request to `handle`, which returns a status and a reply, or None to hang up."""

    def __init__(self, target, tls=None):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.target = target
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.handle = self.forward

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""

    def forward(self, request):
        return post(self.target + request.path, request.body, request.headers)


class ProxyHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        query = urllib.parse.parse_qs(urllib.parse.urlsplit(self.path).query).get("query")
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
        request = Request(query[0] if query else body.decode(), self.path, body, headers)
        if answer := self.server.handle(request):
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(answer[1])))
            self.end_headers()
            self.wfile.write(answer[1])

    def log_message(self, *_):
        pass
