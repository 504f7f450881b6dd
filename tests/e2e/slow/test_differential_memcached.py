"""The same random requests go to hitd and to memcached, and must get the same replies."""

import re
import time

import pytest

import peers
from differential import FLAGS, Comparison, seeds
from harness import PATIENCE_S, Connection

KEYS = ["a", "b", "c", "d", "A", "a:1", "noreply", "\x01\xff", "k" * 250]
TOO_LONG_KEY = "k" * 251
NUMBERS = [0, 1, 1, 2, 9, 10, 99, 100, 2**32, 2**63 - 1, 2**63, 2**64 - 1]
ODD_NUMBERS = ["+5", "007", "1.5", "1x", "x", 2**64]
ODD_VALUES = ["", " ", "\t5", "5 ", "5 x", "5\r\n", "5\0", "END\r\n", "\0\xff", "text" * 100]
MONTH_S = 30 * 24 * 3600


class TextConnection(Connection):
    def ask(self, request):
        """The lines of the reply, however many: a `version` behind the request marks their end."""
        self.send(f"{request}\r\nversion\r\n".encode("latin-1"))
        lines = []
        while not (line := self.reader.readline().decode("latin-1")).startswith("VERSION 1.6."):
            assert line.endswith("\r\n"), "the server closed the connection"
            lines.append(line[:-2])
            if line.startswith("VALUE "):
                lines[-1] = line[:-2].split(" ")[1:]
                lines.append(self.reader.read(int(lines[-1][2]) + 2))
        return lines


def take_cas_ids(reply):
    """Replaces each with a placeholder, and returns them by key."""
    ids = {}
    for header in reply:
        if isinstance(header, list) and len(header) == 4:
            ids[header[0]], header[3] = header[3], "ID"
    return ids


class MemcachedComparison(Comparison):
    def __init__(self, daemon, own_socket, peer_socket, seed):
        super().__init__(daemon, peer_socket, seed)
        self.own_socket = own_socket
        self.pick = self.random.choice
        self.ends = []
        self.negatives = [-1, -10] if seed % 2 else []
        self.cas_ids = {}  # For each key, the pairs of ids that the two servers have given.

    def connect(self):
        self.ends = [TextConnection(path) for path in (self.own_socket, self.peer_socket)]

    def disconnect(self):
        for end in self.ends:
            end.close()

    def mostly(self, usual, rare):
        return self.pick(usual if self.random.random() < 0.88 else rare)

    def key(self):
        return self.mostly(KEYS[:4], KEYS)

    def any_key(self):
        return self.mostly([self.key()], [self.key(), TOO_LONG_KEY])

    def expiry(self):
        return self.mostly([0, 0, 10_000, MONTH_S, int(time.time()) + 2 * MONTH_S],
                           [-1, MONTH_S + 1, 10**9])

    def any_expiry(self):
        return self.mostly([self.expiry()], ["x", "1.5", "+5000", "-0"])

    def noreply(self):
        return self.mostly([""], [" noreply"])

    def step(self):
        self.pick([self.store, self.store, self.cas, self.retrieve, self.retrieve, self.count,
                   self.count, self.other])()

    def send(self, request, peer_request=None):
        self.history.append(repr(request))
        ours, theirs = self.ends[0].ask(request), self.ends[1].ask(peer_request or request)
        our_ids, their_ids = take_cas_ids(ours), take_cas_ids(theirs)
        self.expect_same(repr(request), ours, theirs)
        for key, our_id in our_ids.items():
            pairs = self.cas_ids.setdefault(key, [])
            if pairs:
                self.expect_same(f"whether the id of {key!r} has changed",
                                 our_id != pairs[-1][0], their_ids[key] != pairs[-1][1])
            pairs.append((our_id, their_ids[key]))

    def storage_request(self, verb, key):
        """With a gap for the id. The line is always valid: what follows a bad one differs."""
        data = str(self.mostly(NUMBERS, ODD_NUMBERS + ODD_VALUES + self.negatives))
        line = f"{verb} {key} {self.pick([0, 0, 1, 2**32 - 1])} {self.expiry()} {len(data)}"
        return line, f"{self.noreply()}\r\n{data}"

    def store(self):
        verb = self.pick(["set", "set", "set", "add", "replace", "append", "prepend"])
        self.send("".join(self.storage_request(verb, self.key())))

    def cas(self):
        key = self.key()
        if self.pick([True, False]):
            self.send(f"gets {key}")
        line, rest = self.storage_request("cas", key)
        ids = self.mostly(self.cas_ids.get(key, [(0, 0)])[-2:], [(0, 0), (2**64 - 1, 2**64 - 1)])
        self.send(*(f"{line} {each}{rest}" for each in ids))

    def retrieve(self):
        verb = self.pick(["get", "gets", f"gat {self.any_expiry()}", f"gats {self.any_expiry()}"])
        keys = [self.key() for _ in range(self.mostly([1, 2, 3], [0, 30]))]
        self.send(" ".join([verb, *self.mostly([keys], [keys, [TOO_LONG_KEY]])]))

    def count(self):
        key = self.any_key()
        if self.peer_would_misread(key):
            return
        before = self.ends[1].ask(f"mg {key} c")
        amount = self.mostly(NUMBERS, [-1, *ODD_NUMBERS])
        self.send(f"{self.pick(['incr', 'decr'])} {key} {amount}{self.noreply()}")
        if self.ends[1].ask(f"mg {key} c") != before:
            self.remove_padding(key)

    def peer_would_misread(self, key):
        """memcached 1.6.18 reads on past a value's end: for digits if it is blank, and for a minus
        sign if it is 2^63 or more. So only even seeds, which store no minus, count that high."""
        reply = self.ends[1].ask(f"get {key}")
        if len(reply) == 1:
            return False
        number = re.match(rb"\s*[-+]?(\d+)", reply[1])
        return reply[1].isspace() or (self.negatives and number and int(number[1]) >= 2**63)

    def remove_padding(self, key):
        """memcached pads a number that got shorter, and hitd by design does not."""
        peer = self.ends[1]
        (_, flags, _), data, _ = peer.ask(f"get {key}")
        digits = data.decode().strip()
        left_s = self.seconds_left_in_peer(key)
        expiry = 0 if left_s == -1 else int(time.time()) + left_s
        assert peer.ask(f"set {key} {flags} {expiry} {len(digits)}\r\n{digits}") == ["STORED"]

    def other(self):
        key = self.any_key()
        self.send(self.mostly(
            [f"touch {key} {self.any_expiry()}{self.noreply()}",
             f"delete {key}{self.mostly([''], [' 0', ' 5', ' 0 0'])}{self.noreply()}"],
            [f"flush_all{self.pick(['', ' 0', ' -1', ' x'])}{self.noreply()}",
             f"verbosity {self.pick([0, 'x'])}{self.noreply()}", "verbosity", "", "nonsense",
             "GET a", "  get  a  b ", "touch a", "incr a", "decr", "delete", "set a 0 0", "gat",
             "cas a 0 0 1", "set a 0 0 -1", "set a 0 0 x", "set a 0 0 1\r\n123", "stats nonsense",
             "incr a x y", "touch a x y", "set a 0 0 1 x\r\n1", "flush_all x y",
             "verbosity 0 x", "verbosity noreply", "incr a 1 x y", "delete a x noreply",
             "incr a noreply", "touch a noreply"]))

    def seconds_left_in_peer(self, key):
        """As Redis's TTL would say it."""
        [line] = self.ends[1].ask(f"mg {key} t")
        return -2 if line == "EN" else int(line.removeprefix("HD t"))

    def compare_contents(self):
        self.send("gets " + " ".join(KEYS))
        for key in KEYS:
            ours = self.daemon.call("TTL", key.encode("latin-1"))
            theirs = self.seconds_left_in_peer(key)
            if min(ours, theirs) < 0 or abs(ours - theirs) > PATIENCE_S:
                self.expect_same(f"the time left for {key!r}", ours, theirs)


@pytest.mark.parametrize("seed", seeds(1, 2))
def test_replies_are_those_of_memcached(scratch, start_daemon, seed):
    own_socket = scratch / "text.sock"
    daemon = start_daemon(*FLAGS, "--memcached-socket", own_socket)
    with peers.memcached(scratch) as peer:
        MemcachedComparison(daemon, own_socket, peer, seed).run(500)
