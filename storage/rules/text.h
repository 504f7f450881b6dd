#pragma once

// To clients every value is text. Text that is exactly how an integer prints is kept as a counter.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/value.h"

namespace hitd {

inline constexpr size_t kMaxFloatTextBytes = 5120;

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

// Infinity is a float here, and NaN is not.
std::optional<long double> ParseFloat(std::string_view text);
// Up to 17 places, and never an exponent.
std::string FormatFloat(long double number);

// Borrows `text`.
inline Value ValueOfText(std::string_view text, const Attributes& attributes = {}) {
  const std::optional<int64_t> total = ParseInteger(text);
  return total ? Value::Counter(*total, attributes) : Value::Bytes(text, attributes);
}

// Borrows from the value. Empty for an absent one.
class TextOf {
 public:
  explicit TextOf(const Value& value) : text_(value.bytes) {
    if (value.kind != Kind::kCounter) return;
    text_ = {digits_.data(), std::to_chars(digits_.begin(), digits_.end(), value.total).ptr};
  }
  TextOf(const TextOf&) = delete;
  TextOf& operator=(const TextOf&) = delete;

  std::string_view view() const { return text_; }

 private:
  std::array<char, 20> digits_;
  std::string_view text_;
};

}  // namespace hitd
