// Numbers and durations as people type them. A failure's message starts with `what`.

#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "hitd/operations.h"

namespace hitd {

// Decimal only. CLI11 would read 010 as octal and 0x10 as hexadecimal.
absl::StatusOr<int64_t> ParseWholeNumber(std::string_view what, const std::string& text);

// From 1 to `max`.
absl::StatusOr<int64_t> ParseAmount(std::string_view what, const std::string& text, int64_t max);

template <int64_t kMax>
absl::StatusOr<int64_t> ParseUpTo(std::string_view what, const std::string& text) {
  return ParseAmount(what, text, kMax);
}

absl::StatusOr<int> ParseDatabase(std::string_view what, const std::string& text);

// Refuses an empty one: an unset shell variable must not send hits to some other daemon.
absl::StatusOr<std::string> ParseSocketPath(std::string_view what, const std::string& text);

// "500ms", "90s", "1h30m", "7d". Always above zero.
absl::StatusOr<std::chrono::milliseconds> ParseTimeSpan(std::string_view what,
                                                        const std::string& text);

// A time span, or a calendar unit such as "day".
absl::StatusOr<ActionLimit::Window> ParseWindow(std::string_view what, const std::string& text);

}  // namespace hitd
