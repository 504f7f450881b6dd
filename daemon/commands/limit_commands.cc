#include <algorithm>
#include <array>
#include <string>

#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/server_state.h"
#include "storage/rules/duration.h"
#include "storage/rules/limit.h"
#include "storage/status_macros.h"

namespace hitd::daemon {
namespace {

constexpr size_t kWordsPerLimit = 4;  // With the word before its key.
constexpr size_t kMaxLimits = 64;
constexpr int64_t kMaxWindowMs = int64_t{3650} * 24 * 3600 * 1000;

absl::Status Invalid(std::string_view problem) {
  return absl::InvalidArgumentError("ERR " + std::string(problem));
}

absl::StatusOr<int64_t> ReadCount(std::string_view what, std::string_view text) {
  const std::optional<int64_t> count = ParseInteger(text);
  if (count && *count > 0) return *count;
  return Invalid(fmt::format("{} must be a whole number above 0", what));
}

class LimitCall {
 public:
  explicit LimitCall(Call& call) : call_(call), zone_(call.server.settings.timezone) {}

  absl::Status Parse() {
    const size_t options_at = call_.keys.size() * kWordsPerLimit;
    if (options_at > call_.arguments.size())
      return Invalid("syntax error: AND takes a key, a max and a window");
    if (call_.keys.size() > kMaxLimits)
      return Invalid(fmt::format("a call is over the limit of {} keys", kMaxLimits));
    HITD_RETURN_IF_ERROR(ParseOptions(call_.arguments.subspan(options_at)));
    for (size_t i = 0; i < call_.keys.size(); ++i) {
      HITD_RETURN_IF_ERROR(
          ParseLimit(call_.keys[i], call_.arguments.subspan(i * kWordsPerLimit + 2)));
    }
    request_.limits = limits_;
    request_.max_value_bytes = call_.server.limits.value_bytes;
    return absl::OkStatus();
  }

  const LimitRequest& request() const { return request_; }

 private:
  absl::Status ParseOptions(Arguments options) {
    for (size_t i = 0; i < options.size(); ++i) {
      const bool has_value = i + 1 < options.size();
      if (IsWord(options[i], "peek")) {
        request_.peek = true;
      } else if (has_value && IsWord(options[i], "cost")) {
        HITD_ASSIGN_OR_RETURN(request_.cost, ReadCount("COST", options[++i]));
      } else if (has_value && IsWord(options[i], "zone")) {
        zone_ = options[++i];
        if (zone_.empty() || call_.server.calendars.Find(zone_) == nullptr) {
          return Invalid(
              fmt::format("'{}' is not a time zone such as Europe/Berlin", zone_.substr(0, 128)));
        }
      } else {
        return Invalid(fmt::format(
            "syntax error at '{}': after the last limit come only COST n, PEEK and ZONE name",
            options[i].substr(0, 128)));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ParseLimit(const Key& key, Arguments max_and_window) {
    if (std::ranges::any_of(limits_,
                            [&](const Limit& other) { return other.key.name == key.name; })) {
      return Invalid("a key is named twice; give each limit its own");
    }
    Limit& limit = limits_.emplace_back(Limit{key});
    HITD_ASSIGN_OR_RETURN(limit.max, ReadCount("max", max_and_window[0]));
    if (request_.cost > limit.max)
      return Invalid("COST is above max, so it could never be allowed");

    const std::string_view window = max_and_window[1];
    if (const std::optional<int64_t> duration_ms = ParseDurationMs(window, kMaxWindowMs)) {
      limit.window = *duration_ms;
      return absl::OkStatus();
    }
    const auto* unit =
        std::ranges::find_if(kCalendarUnitNames, [&](auto name) { return IsWord(window, name); });
    if (unit == kCalendarUnitNames.end()) {
      return Invalid(fmt::format(
          "'{}' is not a window: give a duration up to 3650d such as 500ms, 60s or 24h, or one of "
          "minute, hour, day, week and month",
          window.substr(0, 128)));
    }
    limit.window = call_.server.calendars.Find(zone_)->PeriodAt(
        static_cast<CalendarUnit>(unit - kCalendarUnitNames.begin()), call_.keyspace.now_ms());
    return absl::OkStatus();
  }

  Call& call_;
  std::string_view zone_;
  absl::InlinedVector<Limit, 4> limits_;
  LimitRequest request_;
};

void ReplyResult(Call& call, const LimitResult& result) {
  Reply& reply = call.reply;
  switch (result.outcome) {
    case LimitResult::Outcome::kNotALimit:
      return reply.Error(kWrongType);
    case LimitResult::Outcome::kOtherKindOfWindow:
      return reply.Error(
          "ERR a limit cannot switch between a sliding and a calendar window; DEL it first");
    case LimitResult::Outcome::kTooManyEvents:
      return reply.Error(fmt::format(
          "ERR the events in this window are over the limit of {} bytes; use a calendar window",
          call.server.limits.value_bytes));
    case LimitResult::Outcome::kAllowed:
    case LimitResult::Outcome::kDenied:
      reply.Array(3);
      reply.Integer(result.outcome == LimitResult::Outcome::kAllowed ? 1 : 0);
      reply.Integer(result.remaining);
      reply.Integer(result.retry_after_ms);
  }
}

// Returns whether it has answered.
bool Answer(Call& call, bool may_write) {
  LimitCall parsed(call);
  if (const absl::Status status = parsed.Parse(); !status.ok()) {
    call.reply.Error(std::string(status.message()));
    return true;
  }
  if (!may_write && !parsed.request().peek) return false;
  ReplyResult(call, ApplyLimits(call.keyspace, parsed.request()));
  return true;
}

void HitLimit(Call& call) { Answer(call, true); }
bool AnswerPeek(Call& call) { return Answer(call, false); }

}  // namespace

std::span<const Command> LimitCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.limit",
              -4,
              Command::kWrite,
              {1, -1, kWordsPerLimit, "and"},
              HitLimit,
              "Allows at most so many actions in a window.",
              AnswerPeek},
  };
  return kCommands;
}

}  // namespace hitd::daemon
