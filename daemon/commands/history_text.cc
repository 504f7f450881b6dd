#include "daemon/commands/history_text.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <absl/numeric/int128.h>
#include <absl/strings/numbers.h>
#include <fmt/compile.h>

#include "storage/rules/text.h"

namespace hitd::daemon {
namespace {

constexpr std::string_view kUnitLetters = "mhd";

std::optional<Count> ParseCount(std::string_view text) {
  // Far beyond what increments can reach, and far from where sums would overflow.
  constexpr size_t kMaxDigits = 28;
  if (const std::optional<int64_t> narrow = ParseInteger(text)) return *narrow;
  absl::int128 wide = 0;
  if (text.size() > kMaxDigits || !absl::SimpleAtoi({text.data(), text.size()}, &wide)) {
    return std::nullopt;
  }
  return static_cast<Count>(wide);
}

}  // namespace

void AppendHistoryText(ByteBuffer& out, const PerUnit<Series>& history) {
  constexpr size_t kMaxBucketBytes = 64;
  const char* gap = "";
  for (const Unit unit : kUnits) {
    for (const Bucket& bucket : history[unit]) {
      out.EndAt(fmt::format_to(out.Room(kMaxBucketBytes), FMT_COMPILE("{}{}{}={}"),
                               std::exchange(gap, " "), kUnitLetters[unit],
                               bucket.start * kSecondsPerMinute, bucket.count));
    }
  }
}

bool ParseHistoryText(std::string_view text, PerUnit<Series>& history) {
  std::ranges::for_each(history, &Series::clear);
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const size_t equals = word.find('=');
    const size_t unit = word.empty() ? std::string_view::npos : kUnitLetters.find(word[0]);
    if (unit == std::string_view::npos || equals == std::string_view::npos) return false;
    const std::optional<int64_t> start = ParseInteger(word.substr(1, equals - 1));
    const std::optional<Count> count = ParseCount(word.substr(equals + 1));
    if (!start || !count || *start < 0 || *start / kSecondsPerMinute >= kLastMinute / 2)
      return false;
    history[unit].push_back({*start / kSecondsPerMinute, *count});
  }
  return true;
}

}  // namespace hitd::daemon
