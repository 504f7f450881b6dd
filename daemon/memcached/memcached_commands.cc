#include "daemon/memcached/memcached_commands.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <string>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "storage/rules/text.h"
#include "storage/rules/unsigned_counter.h"
#include "storage/rules/values.h"

namespace hitd::daemon {
namespace {

// The release whose replies hitd follows. Clients parse the three numbers.
constexpr std::string_view kVersion = "1.6.18-hitd-" HITD_VERSION;
constexpr std::string_view kOverQuota =
    "SERVER_ERROR out of memory storing object: past the --values-quota";
constexpr size_t kMaxNumberBytes = 20;

// A limit is no item, but its key is taken.
bool IsItem(const Value& value) { return value.exists() && !value.is_limit(); }

ExpiryChange ExpiryOf(const MemcachedCall& call) {
  constexpr int64_t kMaxRelativeSeconds = 30 * 24 * 3600;
  const int64_t seconds = call.request.expiry;
  if (seconds == 0) return {ExpiryChange::Action::kRemove};
  return {ExpiryChange::Action::kSet,
          seconds * 1000 + (seconds <= kMaxRelativeSeconds ? call.keyspace.now_ms() : 0)};
}

// With `may_write` false, an item that has no version yet shows 0, which no cas matches.
void Retrieve(const MemcachedCall& call, bool may_write) {
  const Verb verb = call.request.verb;
  Keyspace& keyspace = call.keyspace;
  if (call.keys.size() > 1) {
    size_t reply_bytes = call.out.size();
    for (const Key& key : call.keys)
      reply_bytes += key.name.size() + keyspace.Read(key).value.bytes.size();
    if (reply_bytes > call.max_reply_bytes) {
      return call.Line(fmt::format("SERVER_ERROR the replies are over the limit of {} bytes",
                                   call.max_reply_bytes));
    }
  }
  const bool with_version = verb == Verb::kGets || verb == Verb::kGats;
  for (const Key& key : call.keys) {
    if (with_version && may_write) {
      if (const Keyspace::Slot slot = keyspace.Read(key); IsItem(slot.value))
        EnsureVersion(keyspace, slot);
    }
    const Keyspace::Slot slot = keyspace.Read(key);
    if (!IsItem(slot.value)) continue;
    const TextOf text(slot.value);
    const Attributes& attributes = slot.value.attributes;
    char* out = call.out.Room(key.name.size() + 4 * kMaxNumberBytes);
    out = fmt::format_to(out, FMT_COMPILE("VALUE {} {} {}"), key.name, attributes.flags,
                         text.view().size());
    if (with_version) out = fmt::format_to(out, FMT_COMPILE(" {}"), attributes.version);
    call.out.EndAt(PutBytes(out, "\r\n"));
    call.Line(text.view());
    if (verb >= Verb::kGat) ChangeExpiry(keyspace, slot, ExpiryOf(call));
  }
  call.Line("END");
}

void StoreItem(const MemcachedCall& call, const Condition& condition) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (condition.test == Condition::Test::kVersion && !IsItem(slot.value))
    return call.Line("NOT_FOUND");
  if (!condition.HoldsFor(slot.value)) {
    return call.Line(condition.test == Condition::Test::kVersion ? "EXISTS" : "NOT_STORED");
  }
  const Value value =
      Replacement(call.keyspace, slot.value, call.request.data, ExpiryOf(call), call.request.flags);
  if (!call.keyspace.HasRoomFor(Growth(slot.value, value))) return call.Line(kOverQuota);
  Put(call.keyspace, slot, value);
  call.Line("STORED");
}

void JoinItem(const MemcachedCall& call, End end) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (!IsItem(slot.value)) return call.Line("NOT_STORED");
  const JoinResult result =
      Join(call.keyspace, slot, end, call.request.data, call.server.limits.value_bytes);
  if (result.outcome == JoinResult::Outcome::kJoined) return call.Line("STORED");
  call.Line(result.outcome == JoinResult::Outcome::kTooLarge ? kTooLarge : kOverQuota);
}

void Step(const MemcachedCall& call, Direction direction) {
  const UnsignedResult result =
      StepUnsigned(call.keyspace, call.keys[0], direction, call.request.number);
  if (result.outcome == UnsignedResult::Outcome::kAbsent) return call.Line("NOT_FOUND");
  if (result.outcome == UnsignedResult::Outcome::kNotANumber) {
    return call.Line("CLIENT_ERROR cannot increment or decrement non-numeric value");
  }
  call.out.EndAt(
      fmt::format_to(call.out.Room(kMaxNumberBytes + 2), FMT_COMPILE("{}\r\n"), result.total));
}

void Touch(const MemcachedCall& call) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (!IsItem(slot.value)) return call.Line("NOT_FOUND");
  ChangeExpiry(call.keyspace, slot, ExpiryOf(call));
  call.Line("TOUCHED");
}

void FlushAll(const MemcachedCall& call) {
  const auto database = static_cast<Space>(call.server.settings.memcached_db);
  if (!call.server.settings.MayFlush(database)) {
    return call.Line(fmt::format("CLIENT_ERROR flush_all not allowed: {}", kFlushRefusal));
  }
  if (call.request.expiry > 0) return call.Line("CLIENT_ERROR hitd has no flush_all with a delay");
  call.keyspace.Flush(database);
  call.Line("OK");
}

void Stats(const MemcachedCall& call) {
  const ServerState& server = call.server;
  const Census& census = call.keyspace.ReadCensus(static_cast<Space>(server.settings.memcached_db));
  const auto stat = [&](std::string_view name, const auto& value) {
    call.Line(fmt::format("STAT {} {}", name, value));
  };
  stat("pid", getpid());
  stat("uptime",
       std::chrono::floor<std::chrono::seconds>(server.clock.Now() - server.started).count());
  stat("time", call.keyspace.now_ms() / 1000);
  stat("version", kVersion);
  stat("pointer_size", sizeof(void*) * 8);
  stat("max_connections", server.settings.max_connections);
  stat("curr_connections", server.connections.open);
  stat("total_connections", server.connections.accepted);
  stat("curr_items", census.keys);
  stat("bytes", census.value_bytes);
  stat("limit_maxbytes", server.settings.values_quota_bytes);
  stat("evictions", 0);
  call.Line("END");
}

}  // namespace

size_t MaxRecordBytes(const MemcachedCall& call) {
  const MemcachedRequest& request = call.request;
  if (request.verb <= Verb::kGet || request.verb >= Verb::kStats) return 0;
  const auto needs_version = [&](const Key& key) {
    const Value value = call.keyspace.Read(key).value;
    return IsItem(value) && value.attributes.version == 0;
  };
  if (request.verb == Verb::kGets && std::ranges::none_of(call.keys, needs_version)) return 0;
  // gats may log a key twice.
  const size_t bytes =
      request.end - request.begin + (request.key_count + 1) * Keyspace::kMaxLoggedBytesPerKey;
  if (request.verb == Verb::kGats) return bytes * 2;
  return bytes +
         (request.verb == Verb::kPrepend ? call.keyspace.Read(call.keys[0]).value.bytes.size() : 0);
}

void RunMemcached(const MemcachedCall& call) {
  switch (call.request.verb) {
    case Verb::kRejected:
      return call.Line(call.request.data);
    case Verb::kGet:
    case Verb::kGets:
    case Verb::kGat:
    case Verb::kGats:
      return Retrieve(call, true);
    case Verb::kSet:
      return StoreItem(call, {});
    case Verb::kAdd:
      return StoreItem(call, {Condition::Test::kAbsent});
    case Verb::kReplace:
      return StoreItem(call, {Condition::Test::kPresent});
    case Verb::kCas:
      return StoreItem(call, {.test = Condition::Test::kVersion, .version = call.request.number});
    case Verb::kAppend:
      return JoinItem(call, End::kBack);
    case Verb::kPrepend:
      return JoinItem(call, End::kFront);
    case Verb::kIncr:
      return Step(call, Direction::kUp);
    case Verb::kDecr:
      return Step(call, Direction::kDown);
    case Verb::kTouch:
      return Touch(call);
    case Verb::kDelete:
      return call.Line(Delete(call.keyspace, call.keys[0]) ? "DELETED" : "NOT_FOUND");
    case Verb::kFlushAll:
      return FlushAll(call);
    case Verb::kStats:
      return Stats(call);
    case Verb::kVersion:
      return call.Line(fmt::format("VERSION {}", kVersion));
    case Verb::kVerbosity:
      return call.Line("OK");
    case Verb::kQuit:
      return;
  }
}

bool RunMemcachedWithoutWriting(const MemcachedCall& call) {
  if (call.request.verb == Verb::kGets) Retrieve(call, false);
  return call.request.verb == Verb::kGets;
}

}  // namespace hitd::daemon
