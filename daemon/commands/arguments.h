#pragma once

// Reading arguments, and the errors that many commands share. Their words are Redis's, because
// clients match on them.

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/status/status.h>

#include "daemon/commands/command.h"

namespace hitd::daemon {

// The release of Redis whose replies hitd follows. Clients choose their commands by it.
inline constexpr std::string_view kRedisVersion = "8.8.0";

inline constexpr std::string_view kNotAnInteger = "ERR value is not an integer or out of range";
inline constexpr std::string_view kSyntaxError = "ERR syntax error";

// `lower_case` in any letter case.
inline bool IsWord(std::string_view argument, std::string_view lower_case) {
  return std::ranges::equal(argument, lower_case, [](char c, char lower) {
    return (c >= 'A' && c <= 'Z' ? c | 0x20 : c) == lower;
  });
}

// Only as a number is printed: no plus, blank or leading zero.
inline std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (text.size() > 1 && text[text[0] == '-' ? 1 : 0] == '0') return std::nullopt;
  return number;
}

void ReplyWrongArity(Reply& reply, std::string_view command);
// MISCONF, since phpredis throws for that and merely returns false for ERR.
void ReplyDiskError(Reply& reply, const absl::Status& cause);

struct Subcommand {
  std::string_view name;
  int arity;  // As a command's.
  void (*run)(Call&);
};

// Runs the one that the second argument names.
void RunSubcommand(Call& call, std::string_view command, std::span<const Subcommand> subcommands);

}  // namespace hitd::daemon
