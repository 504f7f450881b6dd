"""The same random requests go to hitd and to Redis or Valkey, and must get the same replies."""

import pytest

import peers
from differential import FLAGS, Comparison, seeds
from harness import PATIENCE_S, Connection, encode
from redis_requests import DATABASES, FIRST_ABSOLUTE_S, KEYS, LAST_ABSOLUTE_S, Requests

UNITS_PER_SECOND = {"TTL": 1, "PTTL": 1000, "EXPIRETIME": 1, "PEXPIRETIME": 1000}


class TypedConnection(Connection):
    """A reply is its first line, or that and its content. So no two encodings look alike."""

    def read(self):
        line = self.reader.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionResetError("the server closed the connection")
        line = line[:-2]
        if line[:1] not in b"$*%" or line[1:] == b"-1":
            return line
        size = int(line[1:])
        if line[:1] == b"$":
            return line, self.reader.read(size + 2)[:-2]
        return line, [self.read() for _ in range(size * (2 if line[:1] == b"%" else 1))]


def is_same_time(name, ours, theirs):
    """Whether the replies differ only because the servers read the clock at different moments."""
    if name == "TIME" and ours[0] == theirs[0] == b"*2":
        (_, seconds), (_, microseconds) = ours[1]
        return abs(int(seconds) - int(theirs[1][0][1])) < PATIENCE_S and int(microseconds) < 10**6
    if name not in UNITS_PER_SECOND or not ours[:1] == theirs[:1] == b":":
        return False
    ours_s, theirs_s = (int(reply[1:]) / UNITS_PER_SECOND[name] for reply in (ours, theirs))
    is_exact = min(ours_s, theirs_s) < 0 or FIRST_ABSOLUTE_S <= theirs_s <= LAST_ABSOLUTE_S
    return not is_exact and abs(ours_s - theirs_s) < PATIENCE_S


def whole_scan(connection, options):
    cursor, names = b"0", []
    while True:
        reply = connection.call("SCAN", cursor, *options)
        if reply[0] != b"*2":
            return reply
        (_, cursor), (_, page) = reply[1]
        names += [name for _, name in page]
        if cursor == b"0":
            return names


class Client:
    """One connection to each server."""

    def __init__(self, name, *sockets):
        self.name = name
        self.ends = [TypedConnection(path) for path in sockets]
        self.queued = None  # Inside MULTI, a list.


class RedisComparison(Comparison):
    def __init__(self, daemon, peer_socket, seed):
        super().__init__(daemon, peer_socket, seed)
        self.requests = Requests(self.random)
        self.clients = []

    def connect(self):
        self.clients = [Client(name, self.daemon.socket, self.peer_socket)
                        for name in ("resp2", "resp3", "looker")]
        for end in self.clients[1].ends:
            assert end.call("HELLO", 3)[0] == b"%7"

    def disconnect(self):
        for client in self.clients:
            for end in client.ends:
                end.close()

    def make_request(self):
        return self.requests.for_redis()

    def step(self):
        if self.requests.chance(0.05):
            return self.look_around()
        if self.requests.chance(0.4):
            return self.watch_one_request()
        count = self.random.choice([1, 2, 5, 20])
        self.send(self.random.choice(self.clients[:2]),
                  [self.make_request() for _ in range(count)])

    def watch_one_request(self):
        """Among many requests some would always write. This shows whether one of them counts."""
        looker = self.clients[2]
        self.send(looker, [request for database in DATABASES
                           for request in (["SELECT", database], ["WATCH", *KEYS[:4]])])
        self.send(self.random.choice(self.clients[:2]), [self.make_request()])
        self.send(looker, [["MULTI"], ["EXEC"]])

    def send(self, client, requests):
        pipeline = b"".join(encode(*request) for request in requests)
        for end in client.ends:
            end.send(pipeline)
        for request in requests:
            self.history.append(f"{client.name}: {request}")
            ours, theirs = (end.read() for end in client.ends)
            name = request[0].upper()
            if name == "EXEC" and isinstance(theirs, tuple) and ours[0] == theirs[0]:
                for each in zip(client.queued, ours[1], theirs[1], strict=True):
                    self.compare(*each)
            else:
                self.compare(request, ours, theirs)
            if theirs == b"+QUEUED":
                client.queued.append(request)
            elif name == "MULTI" and theirs == b"+OK":
                client.queued = []

    def compare(self, request, ours, theirs):
        if not is_same_time(request[0].upper(), ours, theirs):
            self.expect_same(request, ours, theirs)

    def look_around(self):
        """From a client of its own, since hitd refuses these inside MULTI."""
        requests, looker = self.requests, self.clients[2]
        self.send(looker, [["SELECT", requests.pick(DATABASES)], ["DBSIZE"],
                           ["SCAN", requests.pick(["x", "1.5", 2**64])]])
        for _ in range(5):
            self.compare_keys(requests.pattern())
        options = requests.options(
            (0.7, ["MATCH", requests.pattern()]), (0.7, ["COUNT", requests.integer()]),
            (0.3, ["TYPE", requests.pick(["string", "STRING", "hash", "nonsense"])]),
            (0.05, ["COUNT"]))
        self.history.append(f"looker: a whole scan with {options}")
        ours, theirs = (whole_scan(end, options) for end in looker.ends)
        # Redis may repeat a key. hitd must not, and must give them in order.
        self.expect_same(options, ours, sorted(set(theirs)) if isinstance(theirs, list) else theirs)

    def compare_keys(self, pattern):
        self.history.append(f"looker: {['KEYS', pattern]}")
        self.expect_same(["KEYS", pattern], *(sorted(end.call("KEYS", pattern)[1])
                                              for end in self.clients[2].ends))

    def compare_contents(self):
        for database in DATABASES:
            self.send(self.clients[2], [["SELECT", database], ["DBSIZE"], ["MGET", *KEYS],
                                        *(["PEXPIRETIME", key] for key in KEYS)])
            self.compare_keys("*")


class ValkeyComparison(RedisComparison):
    def make_request(self):
        return self.requests.for_valkey()

    def look_around(self):
        """Where Valkey's SCAN differs from Redis's, hitd follows Redis."""
        self.compare_contents()


@pytest.mark.parametrize("seed", seeds(1, 2))
def test_replies_are_those_of_redis(scratch, start_daemon, seed):
    with peers.redis_like("redis", "8.8", scratch) as peer:
        RedisComparison(start_daemon(*FLAGS), peer, seed).run(500)


@pytest.mark.parametrize("seed", seeds(1))
def test_delifeq_is_that_of_valkey(scratch, start_daemon, seed):
    with peers.redis_like("valkey", "9.1", scratch) as peer:
        ValkeyComparison(start_daemon(*FLAGS), peer, seed).run(100)
