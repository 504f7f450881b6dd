"""Random Redis requests, mostly valid. No expiry that they set falls while a test runs."""

MAX = 2**63 - 1
# No relative time ends between these two, so such a time must come back exactly.
FIRST_ABSOLUTE_S = 4_000_000_000
LAST_ABSOLUTE_S = FIRST_ABSOLUTE_S + 10**6

KEYS = [b"a", b"b", b"ab", b"abc", b"a:1", b"a:2", b"B", b"", b"a*", b"[a]", b"a\\", b"-", b"^",
        b"\x00", b"a\xff", b"\xff\xff", b"a\r\nb", b"long" * 20]
DATABASES = [0, 1, 2]
EDGES = [MAX, MAX - 1, -MAX, -MAX - 1, 2**62, -2**62, 2**31, 2**53 + 1]
NOT_INTEGERS = ["", "x", "01", "-0", "+1", " 1", "1 ", "1.0", "1e3", MAX + 1, -MAX - 2, "1\0"]
FLOATS = ["0.1", "-0.25", "1.5", "3.0", "1e3", "-1E-3", ".5", "5.", "0x10", "1e-20", "1e30", "-0.0",
          "1e4932", "-1e4932", "1e5000", "1e-5000", "inf", "-inf", "nan", "1,5"]
PATTERN_PARTS = [b"*", b"*", b"*", b"?", b"a", b"a", b"b", b"B", b":", b"1", b"[", b"]", b"^", b"-",
                 b"\\", b"[a-c]", b"[^a]", b"[c-a]", b"[\\]]", b"\\*", b"\xff", b"\x00", b"long"]
OPTION_WORDS = ["NX", "XX", "GT", "GET", "EX", "PERSIST", "KEEPTTL", "ENX", "BYINT", "nonsense"]
CONDITIONS = {"NX", "XX", "IFEQ", "IFNE"}


class Requests:
    def __init__(self, random):
        self.random = random
        self.pick = random.choice

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, make, most=3):
        return [word for _ in range(self.random.randint(1, most)) for word in make()]

    def options(self, *choices):
        """Takes each (probability, words) or not, in any order, and now and then twice."""
        taken = [words for probability, words in choices if self.chance(probability)]
        if taken and self.chance(0.05):
            taken.append(self.pick(taken))
        self.random.shuffle(taken)
        return [word for words in taken for word in words]

    def key(self):
        return self.pick(KEYS[:4] if self.chance(0.6) else KEYS)

    def keys(self):
        return self.some(lambda: [self.key()])

    def integer(self):
        if self.chance(0.8):
            return self.random.randint(-3, 6)
        return self.pick(EDGES if self.chance(0.7) else NOT_INTEGERS)

    def decimal(self):
        return self.pick(FLOATS) if self.chance(0.6) else self.integer()

    def value(self):
        if self.chance(0.15):
            return self.random.randbytes(self.pick([0, 1, 7, 40, 300, 2000]))
        return self.decimal() if self.chance(0.2) else self.integer()

    def time(self, form):
        unit_ms = 1 if form.startswith("P") else 1000
        if self.chance(0.15):
            return self.pick([0, -1, -MAX - 1, MAX, MAX // 1000 + 1, *NOT_INTEGERS[:6]])
        if not form.endswith("AT"):
            return self.random.randrange(10**8, 10**12) // unit_ms
        if self.chance(0.15):
            return self.pick([1, 10**9])
        # Few, so that GT and LT meet equal times; and on both sides of half a second.
        return (FIRST_ABSOLUTE_S * 1000 + self.pick([0, 499, 500, 1000, 10**9])) // unit_ms

    def expiry(self, word):
        form = self.pick(["EX", "PX", "EXAT", "PXAT", word])
        return [form] if form == word else [form, self.time(form)]

    def pattern(self):
        pattern = b"".join(self.some(lambda: [self.pick(PATTERN_PARTS)], most=5))
        # In Redis, `*` matches the empty key and `**` does not.
        return pattern if pattern.strip(b"*") else b"*"

    def set(self):
        condition = self.pick([["NX"], ["XX"], ["IFEQ", self.value()], ["IFNE", self.value()]])
        return ["SET", self.key(), self.value(), *self.options(
            (0.5, condition), (0.3, ["GET"]), (0.4, self.expiry("KEEPTTL")),
            (0.04, self.expiry("KEEPTTL")))]

    def increx(self):
        by, number = self.pick([("BYINT", self.integer)] * 2 + [("BYFLOAT", self.decimal)])
        return ["INCREX", self.key(), *self.options(
            (0.8, [by, number()]), (0.02, ["BYFLOAT", 1]), (0.4, ["LBOUND", number()]),
            (0.4, ["UBOUND", number()]), (0.4, ["SATURATE"]), (0.5, self.expiry("PERSIST")),
            (0.03, self.expiry("PERSIST")), (0.15, ["ENX"]))]

    def expire(self):
        name = self.pick(["EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT"])
        return [name, self.key(), self.time(name),
                *self.options(*((0.18, [word]) for word in ["NX", "XX", "GT", "LT"]))]

    def on_one_key(self):
        return [self.pick(["GET", "GETDEL", "STRLEN", "TYPE", "INCR", "DECR", "PERSIST", "TTL",
                           "PTTL", "EXPIRETIME", "PEXPIRETIME"]), self.key()]

    def on_a_value(self):
        return self.pick([
            lambda: [self.pick(["SETNX", "GETSET", "APPEND"]), self.key(), self.value()],
            lambda: [self.pick(["INCRBY", "DECRBY"]), self.key(), self.integer()],
            lambda: ["INCRBYFLOAT", self.key(), self.decimal()],
            lambda: ["SETEX", self.key(), self.time("EX"), self.value()],
            lambda: ["PSETEX", self.key(), self.time("PX"), self.value()],
            lambda: ["GETEX", self.key(), *self.options((0.8, self.expiry("PERSIST")),
                                                        (0.1, self.expiry("PERSIST")))],
            lambda: ["DELEX", self.key(), *self.options(
                (0.8, [self.pick(["IFEQ", "IFNE"]), self.value()]))],
        ])()

    def on_many_keys(self):
        if self.chance(0.5):
            return [self.pick(["MGET", "EXISTS", "DEL", "UNLINK"]), *self.keys()]
        return [self.pick(["MSET", "MSETNX"]), *self.some(lambda: [self.key(), self.value()])]

    def on_the_transaction(self):
        return self.pick([["MULTI"]] * 4 + [["EXEC"]] * 6 + [["WATCH", *self.keys()]] * 4
                         + [["DISCARD"], ["UNWATCH"]])

    def on_the_server(self):
        if self.chance(0.03):
            return [self.pick(["FLUSHDB", "FLUSHDB", "FLUSHALL"]),
                    *self.options((0.3, ["SYNC"]), (0.3, ["ASYNC"]))]
        return self.pick([["SELECT", self.pick([0, 0, 0, *DATABASES, 16, -1, "x"])]] * 3 + [
            ["TIME"], ["PING"], ["PING", self.value()], ["ECHO", self.value()], ["NOSUCH", "a"]])

    def spoiled(self, request):
        """With a word less, or with a stray one."""
        at = self.random.randint(1, len(request))
        if self.chance(0.4):
            return request[:max(1, at - 1)]
        # Two different conditions are a listed difference.
        words = [word for word in OPTION_WORDS if request[0] != "SET" or word not in CONDITIONS]
        return [*request[:at], self.pick(words), *request[at:]]

    def finished(self, request):
        # hitd refuses half a pair as it is queued, and Redis as it runs.
        if self.chance(0.06) and not request[0].startswith("MSET"):
            request = self.spoiled(request)
        if self.chance(0.1):
            request = [word.lower() if isinstance(word, str) else word for word in request]
        return request

    def for_redis(self):
        return self.finished(self.pick(
            [self.set, self.increx, self.on_one_key, self.on_a_value] * 3
            + [self.expire, self.on_the_transaction] * 2
            + [self.on_many_keys, self.on_the_server])())

    def for_valkey(self):
        """DELIFEQ, and what gives it something to find."""
        key = self.key()
        return self.pick([
            self.finished(["DELIFEQ", key, self.value()]), ["DELIFEQ", key, self.integer()],
            ["SET", key, self.value()], ["INCR", key], ["GET", key],
            ["EXPIREAT", key, self.pick([1, FIRST_ABSOLUTE_S])]])
