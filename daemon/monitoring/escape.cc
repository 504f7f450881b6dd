#include "daemon/monitoring/escape.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

namespace hitd::daemon {
namespace {

// Controls, marks that break or reorder a line, surrogates, and what lies past Unicode.
constexpr auto kUnsafeRanges = std::to_array<std::pair<uint32_t, uint32_t>>({
    {0x00, 0x1f},
    {0x7f, 0x9f},
    {0x061c, 0x061c},
    {0x200e, 0x200f},
    {0x2028, 0x202e},
    {0x2066, 0x2069},
    {0xd800, 0xdfff},
    {0x110000, UINT32_MAX},
});

// The length of the character that `bytes` start with, or 0 if it is malformed or unsafe.
size_t SafeLength(std::string_view bytes) {
  constexpr std::array<uint32_t, 5> kLeastByLength = {0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<uint8_t>(bytes[0]);
  const size_t ones = std::countl_one(first);
  const size_t length = std::max<size_t>(ones, 1);
  if (ones == 1 || length > 4 || length > bytes.size()) return 0;
  uint32_t code = first & (0x7fU >> ones);
  for (const char next : bytes.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool is_unsafe = std::ranges::any_of(
      kUnsafeRanges, [code](auto range) { return range.first <= code && code <= range.second; });
  return is_unsafe || code < kLeastByLength[length] ? 0 : length;
}

}  // namespace

std::string Escape(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = SafeLength(bytes);
    if (length == 0) text += fmt::format("\\x{:02x}", static_cast<uint8_t>(bytes[0]));
    if (bytes[0] == '\\') text += '\\';
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<size_t>(length, 1));
  }
  return text;
}

}  // namespace hitd::daemon
