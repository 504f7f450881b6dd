#pragma once

// Reading arguments, and the errors that many commands share. Their words are Redis's, because
// clients match on them.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <absl/status/status.h>

#include "daemon/commands/command.h"
#include "storage/rules/counter.h"
#include "storage/rules/text.h"

namespace hitd::daemon {

// The release of Redis whose replies hitd follows. Clients choose their commands by it.
inline constexpr std::string_view kRedisVersion = "8.8.0";

inline constexpr std::string_view kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kWrongType =
    "WRONGTYPE Operation against a key holding the wrong kind of value";
inline constexpr std::string_view kSyntaxError = "ERR syntax error";

inline bool HasWord(Arguments arguments, std::string_view lower_case) {
  return std::ranges::any_of(arguments,
                             [&](std::string_view each) { return IsWord(each, lower_case); });
}

inline std::optional<Space> ParseDatabase(std::string_view text) {
  const std::optional<int64_t> number = ParseInteger(text);
  return number && *number >= 0 && *number < kDatabaseCount ? std::optional<Space>(*number)
                                                            : std::nullopt;
}

inline std::string_view TypeName(Kind kind) {
  if (kind == Kind::kAbsent) return "none";
  return Value{kind}.is_limit() ? "limit" : "string";
}

// Replies the value's text, or nil. Returns false, with an error in its place, if it has no text or
// HIT.ONCE could not remember it.
bool ReplyValue(Reply& reply, const Value& value);

void ReplyNotAdded(Reply& reply, AddOutcome outcome);
// Returns false, having replied the error, if values may not grow by that much.
bool CheckQuota(Call& call, uint64_t more_bytes);
void ReplyOverQuota(Call& call);
void ReplyWrongArity(Reply& reply, std::string_view command);
// For a disk, MISCONF, since phpredis throws for that and merely returns false for ERR.
void ReplyDiskError(Reply& reply, const absl::Status& cause);

// Suspends the client. The result, given the outcome of the work, replies `answer` or the error.
std::function<void(const absl::Status&)> AnswerLater(Call& call,
                                                     std::function<void(Reply&)> answer);

struct Subcommand {
  std::string_view name;
  int arity;  // As a command's.
  void (*run)(Call&);
};

// Runs the one that the second argument names.
void RunSubcommand(Call& call, std::string_view command, std::span<const Subcommand> subcommands);

}  // namespace hitd::daemon
