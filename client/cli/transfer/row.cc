#include "client/cli/transfer/row.h"

#include <fmt/core.h>

#include <charconv>

#include "client/terminal/text.h"

namespace hitd {
namespace {

constexpr size_t kQuotedColumns = 60;
constexpr size_t kQuotedBytes = 1024;  // Measuring megabytes is slow.

}  // namespace

void Row::SetValue(std::string_view value) {
  const std::optional<int64_t> integer = ParsePlainInteger(value);
  holds = integer ? Holds::kCounter : Holds::kBytes;
  total = integer.value_or(0);
  bytes = integer ? std::string_view() : value;
}

std::optional<int64_t> ParsePlainInteger(std::string_view text) {
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), integer);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return integer;
}

std::string Quoted(std::string_view bytes) {
  return fmt::format("\"{}\"", Shortened(bytes.substr(0, kQuotedBytes), kQuotedColumns));
}

absl::Status LineError(uint64_t line, std::string_view cause) {
  if (line == 0) return absl::InvalidArgumentError(std::string(cause));
  return absl::InvalidArgumentError(fmt::format("line {}: {}", line, cause));
}

}  // namespace hitd
