#include <array>
#include <memory>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/server_state.h"
#include "storage/encoding/coding.h"
#include "storage/query/glob.h"

namespace hitd::daemon {
namespace {

constexpr size_t kPageBytes = size_t{1} << 20;

// Collects the names that match, on the scan's thread.
struct Listing {
  bool Visit(std::string_view name, const KeyFacts& facts) {
    if (keys_left == 0 || names.size() >= max_bytes) {
      next_name = name;
      return is_complete = false;
    }
    --keys_left;
    if (facts.IsExpiredAt(now_ms) || (type && !IsWord(*type, TypeName(facts.kind))) ||
        !MatchesGlob(pattern, name)) {
      return true;
    }
    ++count;
    if (keeps_names) names.EndAt(PutString(names.Room(kMaxVarintBytes + name.size()), name));
    return true;
  }

  void ReplyNames(Reply& reply) const {
    reply.Array(count);
    for (Decoder in(names.view()); !in.done();) reply.String(in.String());
  }

  std::string pattern = "*";
  std::optional<std::string> type;
  uint64_t keys_left = UINT64_MAX;
  size_t max_bytes = SIZE_MAX;
  bool keeps_names = true;
  int64_t now_ms = 0;

  ByteBuffer names;
  size_t count = 0;
  bool is_complete = true;
  std::string next_name;
};

ScanPosition Beginning(const Call& call) {
  return {"", call.server.store.last_sequence(), call.keyspace.now_ms()};
}

void List(Call& call, const ScanPosition& from, Listing wanted,
          std::function<void(Reply&, const Listing&)> answer) {
  const auto listing = std::make_shared<Listing>(std::move(wanted));
  listing->now_ms = from.now_ms;
  call.server.store.Scan(
      {call.client.database, GlobPrefix(listing->pattern), from.next_name, from.sequence,
       [listing](std::string_view name, const KeyFacts& facts) {
         return listing->Visit(name, facts);
       }},
      AnswerLater(
          call, [listing, answer = std::move(answer)](Reply& reply) { answer(reply, *listing); }));
}

// Returns the error, if any.
std::string_view ReadScanOptions(Arguments options, Listing& listing) {
  for (size_t i = 0; i < options.size(); i += 2) {
    if (i + 1 == options.size()) return kSyntaxError;
    if (IsWord(options[i], "match")) {
      listing.pattern = options[i + 1];
    } else if (IsWord(options[i], "type")) {
      listing.type = options[i + 1];
    } else if (IsWord(options[i], "count")) {
      const std::optional<int64_t> count = ParseInteger(options[i + 1]);
      if (!count || *count < 1) return count ? kSyntaxError : kNotAnInteger;
      listing.keys_left = *count;
    } else {
      return kSyntaxError;
    }
  }
  return "";
}

// Returns false, having replied the error, if matching could take too long.
bool CheckPattern(Reply& reply, std::string_view pattern) {
  constexpr size_t kMaxWildBytes = 1024;
  const size_t wild_at = std::min(pattern.find_first_of("*?["), pattern.size());
  if (wild_at <= 2 * kMaxNameBytes && pattern.size() - wild_at <= kMaxWildBytes) return true;
  reply.Error(
      fmt::format("ERR a pattern is over the limit of {} bytes after its prefix", kMaxWildBytes));
  return false;
}

void Scan(Call& call) {
  const std::optional<int64_t> cursor = ParseInteger(call.arguments[1]);
  if (!cursor || *cursor < 0) return call.reply.Error("ERR invalid cursor");
  Listing wanted{.keys_left = 10, .max_bytes = kPageBytes};
  if (const std::string_view error = ReadScanOptions(call.arguments.subspan(2), wanted);
      !error.empty()) {
    return call.reply.Error(error);
  }
  if (!CheckPattern(call.reply, wanted.pattern)) return;
  ScanCursors& cursors = call.server.cursors;
  const ScanPosition beginning = Beginning(call);
  const ScanPosition* from = *cursor == 0 ? &beginning : cursors.Use(*cursor);
  if (from == nullptr) {
    return call.reply.Error(
        "ERR invalid cursor: it is unknown or has been forgotten; start again from 0");
  }
  const ScanPosition next{"", from->sequence, from->now_ms, static_cast<uint64_t>(*cursor)};
  List(call, *from, std::move(wanted), [&cursors, next](Reply& reply, const Listing& listing) {
    ScanPosition position = next;
    position.next_name = listing.next_name;
    reply.Array(2);
    reply.String(std::to_string(listing.is_complete ? 0 : cursors.Add(std::move(position))));
    listing.ReplyNames(reply);
  });
}

void Keys(Call& call) {
  if (!CheckPattern(call.reply, call.arguments[1])) return;
  const size_t max_bytes = call.server.limits.request_bytes;
  List(call, Beginning(call), {.pattern = std::string(call.arguments[1]), .max_bytes = max_bytes},
       [max_bytes](Reply& reply, const Listing& listing) {
         if (listing.is_complete) return listing.ReplyNames(reply);
         reply.Error(
             fmt::format("ERR the keys are over the limit of {} bytes; use SCAN", max_bytes));
       });
}

void DbSize(Call& call) {
  const Census& census = call.keyspace.ReadCensus(call.client.database);
  // The census counts an expired key until it is deleted.
  if (census.expiring_keys == 0) return call.reply.Integer(static_cast<int64_t>(census.keys));
  List(call, Beginning(call), {.keeps_names = false}, [](Reply& reply, const Listing& listing) {
    reply.Integer(static_cast<int64_t>(listing.count));
  });
}

void Flush(Call& call, Space first, Space last) {
  const Arguments arguments = call.arguments;
  if (arguments.size() > 2 ||
      (arguments.size() == 2 && !IsWord(arguments[1], "sync") && !IsWord(arguments[1], "async"))) {
    return call.reply.Error(kSyntaxError);
  }
  if (!call.server.settings.MayFlush(first))
    return call.reply.Error("ERR " + std::string(kFlushRefusal));
  for (Space database = first; database <= last; ++database) call.keyspace.Flush(database);
  call.reply.Ok();
}

void FlushDb(Call& call) { Flush(call, call.client.database, call.client.database); }
void FlushAll(Call& call) { Flush(call, 0, kDatabaseCount - 1); }

}  // namespace

std::span<const Command> DatabaseCommands() {
  static constexpr std::array kCommands = {
      Command{"scan", -2, Command::kWideRead, kNoKeys, Scan,
              "Returns the keys a page at a time, in order."},
      Command{"keys", 2, Command::kWideRead, kNoKeys, Keys,
              "Returns the keys that match a pattern."},
      Command{"dbsize", 1, Command::kWideRead, kNoKeys, DbSize, "Returns the number of keys."},
      Command{"flushdb", -1, Command::kWrite, kNoKeys, FlushDb,
              "Deletes every key of the database."},
      Command{"flushall", -1, Command::kWrite, kNoKeys, FlushAll,
              "Deletes every key of every database."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
