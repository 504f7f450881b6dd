#include "tools/fleet/clickhouse/sql.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

namespace hitd::fleet {

absl::StatusOr<std::string> ParsePlainName(std::string_view what, const std::string& text) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return absl::InvalidArgumentError(
      fmt::format("{} must be a name of letters, digits, _ and -; \"{}\" is not", what, text));
}

std::string BytesLiteral(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string literal = "'";
  for (const unsigned char byte : bytes) {
    literal += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return literal + "'";
}

std::string KeyIsOneOf(std::span<const std::string> keys) {
  std::string condition = "key IN (";
  for (const std::string& key : keys) condition.append(BytesLiteral(key)).push_back(',');
  condition.back() = ')';
  return condition;
}

std::string KeyStartsWith(std::string_view prefix) {
  if (prefix.empty()) return "1";
  std::string from = "key >= " + BytesLiteral(prefix);
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (end.empty()) return from;
  ++end.back();
  return fmt::format("{} AND key < {}", from, BytesLiteral(end));
}

}  // namespace hitd::fleet
