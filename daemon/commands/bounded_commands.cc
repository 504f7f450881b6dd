#include <array>
#include <cmath>
#include <type_traits>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/expiry_options.h"
#include "storage/rules/bounded.h"

namespace hitd::daemon {
namespace {

using Action = ExpiryChange::Action;
using Text = std::optional<std::string_view>;

constexpr std::string_view kNotAFloat = "ERR value is not a valid float";

struct IncrExOptions {
  explicit IncrExOptions(Arguments arguments) {
    for (size_t i = 2; i < arguments.size() && is_well_formed; ++i) {
      is_well_formed =
          Take(arguments, i) && !(only_if_none && expiry.is_given() && !expiry.has_time());
    }
  }

  // Each option may stand once.
  bool Take(Arguments arguments, size_t& i) {
    const bool had_expiry = expiry.is_given();
    if (const auto taken = expiry.Take(arguments, i); taken != ExpiryOption::Taken::kNotMine) {
      return taken == ExpiryOption::Taken::kTaken && !had_expiry;
    }
    if (IsWord(arguments[i], "saturate")) return !std::exchange(saturate, true);
    if (IsWord(arguments[i], "enx")) return !std::exchange(only_if_none, true);
    for (const auto& [word, text] :
         {std::pair("byint", &by_integer), std::pair("byfloat", &by_float),
          std::pair("lbound", &lowest), std::pair("ubound", &highest)}) {
      if (!IsWord(arguments[i], word)) continue;
      const bool is_second_delta =
          (text == &by_integer || text == &by_float) && (by_integer || by_float);
      if (is_second_delta || ++i == arguments.size()) return false;
      return !std::exchange(*text, arguments[i]);
    }
    return false;
  }

  bool is_well_formed = true;
  Text by_integer;
  Text by_float;
  Text lowest;
  Text highest;
  bool saturate = false;
  bool only_if_none = false;
  ExpiryOption expiry{"persist", Action::kRemove, Action::kKeep};
};

// Leaves `number` alone if there is no text. Returns false, having replied the error, if it is bad.
template <typename Number>
bool ReadNumber(Reply& reply, std::string_view what, const Text& text, Number& number) {
  if (!text) return true;
  std::optional<Number> parsed;
  if constexpr (std::is_integral_v<Number>) {
    parsed = ParseInteger(*text);
  } else {
    parsed = ParseFloat(*text);
  }
  number = parsed.value_or(number);
  if (!parsed) {
    reply.Error(
        fmt::format("ERR {} is not {}", what,
                    std::is_integral_v<Number> ? "an integer or out of range" : "a valid float"));
  }
  return parsed.has_value();
}

void ReplyResult(Call& call, const BoundedResult<int64_t>& result) {
  Reply& reply = call.reply;
  if (result.outcome == AddOutcome::kOverflow)
    return reply.Error("ERR applied increment would overflow");
  if (result.outcome != AddOutcome::kAdded) return ReplyNotAdded(reply, result.outcome);
  reply.Array(2);
  reply.Integer(result.total);
  reply.Integer(result.applied);
}

void ReplyResult(Call& call, const BoundedResult<long double>& result) {
  Reply& reply = call.reply;
  if (result.outcome == AddOutcome::kOverQuota) return ReplyOverQuota(call);
  if (result.outcome == AddOutcome::kOverflow) return reply.Error("ERR value cannot be Infinity");
  if (result.outcome != AddOutcome::kAdded) {
    return reply.Error(result.outcome == AddOutcome::kWrongType ? kWrongType : kNotAFloat);
  }
  reply.Array(2);
  reply.Decimal(FormatFloat(result.total));
  reply.Decimal(FormatFloat(result.applied));
}

template <typename Number>
void IncrExBy(Call& call, const IncrExOptions& options, const Text& delta) {
  Reply& reply = call.reply;
  BoundedAdd<Number> add{.saturate = options.saturate};
  if (!ReadNumber(reply, "Increment", delta, add.delta)) return;
  if (std::isinf(static_cast<long double>(add.delta))) {
    return reply.Error("ERR BYFLOAT increment cannot be Infinity");
  }
  // As in Redis, a bad increment is reported before a bad option that follows it.
  if (!options.is_well_formed) return reply.Error(kSyntaxError);
  if (!ReadNumber(reply, "LBOUND", options.lowest, add.lowest) ||
      !ReadNumber(reply, "UBOUND", options.highest, add.highest)) {
    return;
  }
  if (add.lowest > add.highest) return reply.Error("ERR LBOUND can't be greater than UBOUND");
  if (options.only_if_none && !options.expiry.has_time()) {
    return reply.Error("ERR ENX flag requires an expiration");
  }
  const std::optional<ExpiryChange> expiry = options.expiry.Read(call);
  if (!expiry) return;
  add.expiry = {options.only_if_none ? Action::kSetIfNone : expiry->action, expiry->at_ms};
  ReplyResult(call, AddWithin(call.keyspace, call.keys[0], add));
}

void IncrEx(Call& call) {
  const IncrExOptions options(call.arguments);
  options.by_float ? IncrExBy<long double>(call, options, options.by_float)
                   : IncrExBy<int64_t>(call, options, options.by_integer);
}

void IncrByFloat(Call& call) {
  const std::optional<long double> delta = ParseFloat(call.arguments[2]);
  if (!delta) return call.reply.Error(kNotAFloat);
  const auto result = AddWithin(call.keyspace, call.keys[0], BoundedAdd<long double>{*delta});
  if (result.outcome == AddOutcome::kOverflow || !result.in_bounds) {
    return call.reply.Error("ERR increment would produce NaN or Infinity");
  }
  if (result.outcome != AddOutcome::kAdded) return ReplyResult(call, result);
  call.reply.String(FormatFloat(result.total));
}

bool IsByFloat(Arguments arguments, bool /*under_once*/) {
  return HasWord(arguments.subspan(2), "byfloat");
}
bool Always(Arguments /*arguments*/, bool /*under_once*/) { return true; }

// The result, and under HIT.ONCE the two numbers of the reply.
static_assert(3 * kMaxFloatTextBytes <= Command::kMaxUnstatedBytes);

}  // namespace

std::span<const Command> BoundedCommands() {
  static constexpr std::array kCommands = {
      Command{"increx", -2, Command::kWrite, kOneKey, IncrEx,
              "Adds to a counter within bounds, and sets its expiry.", nullptr, IsByFloat},
      Command{"incrbyfloat", 3, Command::kWrite, kOneKey, IncrByFloat,
              "Adds a decimal number to a value.", nullptr, Always},
  };
  return kCommands;
}

}  // namespace hitd::daemon
