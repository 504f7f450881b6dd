#include "client/cli/operands.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/views/times.h"
#include "hitd/server_info.h"

namespace hitd {

absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, const std::string& text) {
  if (int64_t number = 0; absl::SimpleAtoi(text, &number)) return number;
  return absl::InvalidArgumentError(fmt::format(
      "{} must be a whole number in plain digits that fits in 64 bits; \"{}\" is not", what, text));
}

absl::StatusOr<std::string> ParseSocketPath(std::string_view what, const std::string& text) {
  if (text.empty()) return absl::InvalidArgumentError(std::string(what) + ": the path is empty");
  return text;
}

absl::StatusOr<int64_t> ParseAmount(std::string_view what, const std::string& text, int64_t max) {
  if (int64_t number = 0; absl::SimpleAtoi(text, &number) && number >= 1 && number <= max) {
    return number;
  }
  const std::string range = max == INT64_MAX ? "1 or more" : fmt::format("from 1 to {}", max);
  return absl::InvalidArgumentError(fmt::format("{} must be {}; \"{}\" is not", what, range, text));
}

absl::StatusOr<int> ParseDatabase(std::string_view what, const std::string& text) {
  int number = 0;
  if (absl::SimpleAtoi(text, &number) && number >= 0 && number < ServerInfo::kDatabases)
    return number;
  return absl::InvalidArgumentError(fmt::format("{} must be from 0 to {}; \"{}\" is not", what,
                                                ServerInfo::kDatabases - 1, text));
}

absl::StatusOr<std::chrono::milliseconds> ParseTimeSpan(std::string_view what,
                                                        const std::string& text) {
  if (const auto ms = ParseDurationMs(text); ms > 0) return std::chrono::milliseconds(*ms);
  if (uint64_t bare = 0; absl::SimpleAtoi(text, &bare) && bare > 0) {
    return absl::InvalidArgumentError(
        fmt::format("{0} needs a unit: write {1}s for seconds, or {1}m, {1}h or {1}d", what, bare));
  }
  return absl::InvalidArgumentError(fmt::format(
      "{} must be a duration above zero, such as 500ms, 90s, 1h30m or 7d; \"{}\" is not", what,
      text));
}

absl::StatusOr<ActionLimit::Window> ParseWindow(std::string_view what, const std::string& text) {
  // The daemon knows the units, and lists them if this is none.
  if (std::ranges::all_of(text, absl::ascii_isalpha)) return ActionLimit::Window(text);
  const auto length = ParseTimeSpan(what, text);
  if (!length.ok()) return length.status();
  return ActionLimit::Window(*length);
}

}  // namespace hitd
