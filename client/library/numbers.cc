#include "client/library/numbers.h"

#include <absl/strings/numbers.h>

#include <charconv>

#include "hitd/history.h"

namespace hitd::wire {

std::optional<int64_t> ParsePlainInteger(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<absl::int128> ParseWideCount(std::string_view text) {
  if (const std::optional<int64_t> narrow = ParsePlainInteger(text)) return *narrow;
  absl::int128 value = 0;
  if (!absl::SimpleAtoi({text.data(), text.size()}, &value)) return std::nullopt;
  if (FormatWideCount(value) != text) return std::nullopt;
  return value;
}

}  // namespace hitd::wire
