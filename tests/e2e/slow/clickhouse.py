"""ClickHouse on loopback: Debian's server as the shards of a cluster, and a current release."""

import contextlib
import shutil
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

from harness import PATIENCE_S, wait_until
from peers import CACHE
from probes import output_of

PASSWORD = "correct horse:battery"

CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{http_port}</http_port>
  <tcp_port>{tcp_port}</tcp_port>
  <path>{folder}/data/</path>
  <mark_cache_size>100000000</mark_cache_size>
  <users_config>users.xml</users_config>
  <remote_servers><game>{shards}</game></remote_servers>
</yandex>"""
SHARD = "<shard><replica><host>127.0.0.1</host><port>{}</port></replica></shard>"
ACCESS = "<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>"
USERS = f"""<yandex>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users>
    <default><password/>{ACCESS}</default>
    <shipper><password>{PASSWORD}</password>{ACCESS}</shipper>
  </users>
</yandex>"""


def post(url, body, headers=None):
    """Returns the status and the reply."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(url, body, headers or {})
    try:
        with opener.open(request, timeout=PATIENCE_S) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def sql(url, statement):
    """Returns the rows, as lists of text."""
    status, reply = post(url, statement.encode())
    assert status == 200, reply
    return [line.split("\t") for line in reply.decode(errors="replace").splitlines()]


def reserve_port():
    """A bound socket. While it is open, only a server that asks for its port by number gets it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Server:
    def __init__(self, folder):
        self.folder = folder
        self.holders = [reserve_port(), reserve_port()]
        self.http_port, self.tcp_port = (holder.getsockname()[1] for holder in self.holders)
        self.url = f"http://127.0.0.1:{self.http_port}"
        self.process = None

    def configure(self, cluster):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "users.xml").write_text(USERS)
        (self.folder / "config.xml").write_text(CONFIG.format(
            http_port=self.http_port, tcp_port=self.tcp_port, folder=self.folder,
            shards="".join(SHARD.format(server.tcp_port) for server in cluster)))

    def start(self):
        program = CACHE / "clickhouse-server" / "bin" / "clickhouse-server"
        assert program.exists(), "ClickHouse is missing; run `tools/dev peers`"
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen([program, "--config-file=config.xml"], cwd=self.folder,
                                            stdout=log, stderr=log)
        wait_until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def answers(self):
        try:
            return sql(self.url, "SELECT 1") == [["1"]]
        except OSError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE_S)


class Cluster:
    """Its name in ClickHouse is `game`."""

    def __init__(self, folder, shard_count):
        self.shards = [Server(folder / f"shard{number}") for number in range(shard_count)]

    def __enter__(self):
        try:
            for shard in self.shards:
                shard.configure(self.shards)
                shard.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for shard in self.shards:
            if shard.process is not None:
                shard.kill()
            for holder in shard.holders:
                holder.close()


@contextlib.contextmanager
def current_clickhouse(folder):
    """Fetches ClickHouse's embedded build, and yields the URL that serves it."""
    folder = shutil.copytree(Path(__file__).parent / "chdb", folder / "chdb")
    output_of("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline",
              cwd=folder, timeout=400)
    with reserve_port() as holder:
        # The engine listens nowhere. It takes a shard with its own port for itself.
        port = holder.getsockname()[1]
        (folder / "config.xml").write_text(
            f"<clickhouse><tcp_port>{port}</tcp_port>"
            f"<remote_servers><game>{SHARD.format(port)}</game></remote_servers></clickhouse>")
        with subprocess.Popen(["node", "serve.cjs"], cwd=folder, stdout=subprocess.PIPE) as process:
            try:
                yield f"http://127.0.0.1:{int(process.stdout.readline())}"
            finally:
                process.kill()
