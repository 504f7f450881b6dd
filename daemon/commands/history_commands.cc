#include <array>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/queries.h"
#include "daemon/server_state.h"
#include "storage/query/counts.h"
#include "storage/rules/import.h"
#include "storage/status_macros.h"

namespace hitd::daemon {
namespace {

constexpr int64_t kMaxRanked = 100'000;

void ReplyCount(Reply& reply, Count count) {
  const auto narrow = static_cast<int64_t>(count);
  narrow == count ? reply.Integer(narrow) : reply.String(fmt::to_string(count));
}

void ReplyRanked(Reply& reply, Ranking& ranking) {
  const std::vector<Ranking::Row>& rows = ranking.Sorted();
  reply.Array(rows.size());
  for (const Ranking::Row& row : rows) {
    reply.Array(2);
    reply.String(row.name);
    ReplyCount(reply, row.count);
  }
}

absl::Status BadRequest(std::string_view problem) {
  return absl::OutOfRangeError({problem.data(), problem.size()});
}

absl::Status CheckDatabase(const Call& call) {
  if (call.client.database == kHistoryDatabase) return absl::OkStatus();
  return BadRequest("only database 0 has history");
}

absl::Status CheckSize(const Ranking& ranking) {
  return ranking.is_too_large() ? BadRequest("the keys are over the size limit; ask for fewer")
                                : absl::OkStatus();
}

absl::StatusOr<Span> ReadSpan(std::string_view from_text, std::string_view to_text) {
  constexpr int64_t kMaxSeconds = 99'999'999'999;  // So that milliseconds are told apart.
  const std::optional<int64_t> from = ParseInteger(from_text);
  const std::optional<int64_t> to = ParseInteger(to_text);
  if (!from || !to || std::min(*from, *to) < 0 || *from > kMaxSeconds) {
    return BadRequest("a time must be a whole number of Unix seconds");
  }
  if (*from > *to) return BadRequest("the range ends before it starts");
  const Minute first = *from / kSecondsPerMinute;
  if (*from == *to) return Span{first, first};
  return Span{first, (std::min(*to, kMaxSeconds + 1) - 1) / kSecondsPerMinute + 1};
}

absl::StatusOr<Ranking> ReadRanking(const Call& call, std::string_view size_text) {
  const std::optional<int64_t> size = ParseInteger(size_text);
  if (size && *size >= 1 && *size <= kMaxRanked) {
    return Ranking(*size, call.server.limits.request_bytes);
  }
  return BadRequest(fmt::format("the number of keys must be from 1 to {}", kMaxRanked));
}

// Has a command that returns a status reply its error.
template <absl::Status (*Start)(Call&)>
void OrError(Call& call) {
  if (const absl::Status status = Start(call); !status.ok()) ReplyDiskError(call.reply, status);
}

absl::Status History(Call& call) {
  HITD_RETURN_IF_ERROR(CheckDatabase(call));
  const auto* unit = std::ranges::find_if(
      kUnits, [&](Unit each) { return IsWord(call.arguments[2], kCalendarUnitNames[each]); });
  if (unit == kUnits.end()) return BadRequest("the unit must be minute, hour or day");
  HITD_ASSIGN_OR_RETURN(const Span span, ReadSpan(call.arguments[3], call.arguments[4]));

  const auto answer = [unit = *unit, span, now_ms = call.keyspace.now_ms()](const View& view,
                                                                            Reply& reply) {
    HITD_ASSIGN_OR_RETURN(const auto buckets, ReadBuckets(view, unit, span, now_ms));
    reply.Array(buckets.size());
    for (const KnownBucket& bucket : buckets) {
      reply.Array(2);
      reply.Integer(bucket.start * kSecondsPerMinute);
      bucket.count ? ReplyCount(reply, *bucket.count) : reply.Nil();
    }
    return absl::OkStatus();
  };
  AnswerFromView(call, {kHistoryDatabase, std::string(call.arguments[1]), true}, answer);
  return absl::OkStatus();
}

// One HIT.SUM or HIT.TOP.
struct Tally {
  absl::Status ReadOptions(const Call& call, Arguments options) {
    with_sum = is_top && !options.empty() && IsWord(options.back(), "withsum");
    if (with_sum) options = options.first(options.size() - 1);
    with_range = options.size() == 3 && IsWord(options.back(), "withrange");
    if (options.empty()) return absl::OkStatus();
    if (options.size() != 2 && !with_range) return BadRequest("syntax error");
    HITD_RETURN_IF_ERROR(CheckDatabase(call));
    HITD_ASSIGN_OR_RETURN(asked, ReadSpan(options[0], options[1]));
    return absl::OkStatus();
  }

  absl::Status Answer(const View& view, int64_t now_ms, Reply& reply) {
    if (asked) {
      HITD_ASSIGN_OR_RETURN(used, RankPeriod(view, *asked, now_ms, ranking));
    } else {
      HITD_RETURN_IF_ERROR(RankTotals(view, now_ms, ranking));
    }
    HITD_RETURN_IF_ERROR(CheckSize(ranking));
    Write(reply);
    return absl::OkStatus();
  }

  void Write(Reply& reply) {
    if (with_range) {
      reply.Array(3);
      for (const auto edge : {&Span::from, &Span::to}) {
        used ? reply.Integer(*used.*edge * kSecondsPerMinute) : reply.Nil();
      }
    }
    if (asked && !used) return reply.Nil();
    if (with_sum) reply.Array(3);
    if (with_sum || !is_top) reply.String(fmt::to_string(ranking.sum()));
    if (with_sum) reply.Integer(static_cast<int64_t>(ranking.key_count()));
    if (is_top) ReplyRanked(reply, ranking);
  }

  Ranking ranking;
  bool is_top = false;
  bool with_range = false;
  bool with_sum = false;
  std::optional<Span> asked;
  std::optional<Span> used;
};

absl::Status StartTally(Call& call, Tally tally, Arguments options) {
  HITD_RETURN_IF_ERROR(tally.ReadOptions(call, options));
  AnswerFromView(call, {call.client.database, std::string(call.arguments[1])},
                 [tally, now_ms = call.keyspace.now_ms()](const View& view, Reply& reply) {
                   return Tally(tally).Answer(view, now_ms, reply);
                 });
  return absl::OkStatus();
}

absl::Status Sum(Call& call) { return StartTally(call, {Ranking(0)}, call.arguments.subspan(2)); }

absl::Status Top(Call& call) {
  HITD_ASSIGN_OR_RETURN(Ranking ranking, ReadRanking(call, call.arguments[2]));
  return StartTally(call, {std::move(ranking), true}, call.arguments.subspan(3));
}

absl::Status Active(Call& call) {
  HITD_RETURN_IF_ERROR(CheckDatabase(call));
  HITD_ASSIGN_OR_RETURN(Ranking ranking, ReadRanking(call, call.arguments[2]));
  const std::optional<int64_t> span_ms = ParseInteger(call.arguments[3]);
  if (!span_ms || *span_ms < 1 || *span_ms > TailMarks::kReachMs) {
    return BadRequest(fmt::format("the milliseconds must be from 1 to {}", TailMarks::kReachMs));
  }
  Store& store = call.server.store;
  AnswerOffLoop(call, [tail = store.scanner().Tail(*span_ms), ranking, &folder = store.folder(),
                       prefix = std::string(call.arguments[1])](Reply& reply) mutable {
    HITD_RETURN_IF_ERROR(RankActivity(folder, prefix, tail, ranking));
    reply.Array(3);
    reply.Integer(tail.from_ms);
    reply.Integer(tail.to_ms);
    ReplyRanked(reply, ranking);
    return CheckSize(ranking);
  });
  return absl::OkStatus();
}

void Recording(Call& call) {
  constexpr std::array<std::string_view, 3> kByVerdict = {"yes", "excluded", "expiry"};
  const Key& key = call.keys[0];
  if (key.space != kHistoryDatabase) return call.reply.Status("database");
  const bool expires = call.keyspace.Read(key).value.attributes.expires_at_ms != 0;
  const auto verdict = call.server.store.history_rules().settings.Judge(key.name, expires);
  call.reply.Status(kByVerdict[static_cast<size_t>(verdict)]);
}

void ForgetKeys(Call& call) {
  call.reply.Integer(
      std::ranges::count_if(call.keys, [&](const Key& key) { return Forget(call.keyspace, key); }));
}

void Zone(Call& call) { call.reply.String(call.server.store.history_rules().eras.back().zone); }

}  // namespace

std::span<const Command> HistoryCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.history", 5, Command::kWideRead, kOneKey, OrError<History>,
              "Returns a counter's increments by minute, hour or day."},
      Command{"hit.sum", -2, Command::kWideRead, kNoKeys, OrError<Sum>,
              "Adds up the counters under a prefix, in all or over a period."},
      Command{"hit.top", -3, Command::kWideRead, kNoKeys, OrError<Top>,
              "Returns the largest counters under a prefix, in all or over a period."},
      Command{"hit.active", 4, Command::kWideRead, kNoKeys, OrError<Active>,
              "Returns the counters that gained most in the last moments."},
      Command{"hit.recording", 2, Command::kRead, kOneKey, Recording,
              "Says whether a counter records history, or why not."},
      Command{"hit.forget", -2, Command::kWrite, kAllKeys, ForgetKeys,
              "Deletes keys together with their history."},
      Command{"hit.zone", 1, Command::kNone, kNoKeys, Zone,
              "Returns the time zone that hours and days follow."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
