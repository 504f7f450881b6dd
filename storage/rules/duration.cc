#include "storage/rules/duration.h"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/ascii.h>

#include "storage/rules/text.h"

namespace hitd {

std::optional<int64_t> ParseDurationMs(std::string_view text, int64_t max_ms) {
  static constexpr std::array<std::pair<std::string_view, int64_t>, 5> kUnits = {
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}}};
  int64_t total_ms = 0;
  while (!text.empty()) {
    const auto* letters = std::ranges::find_if_not(text, absl::ascii_isdigit);
    const std::string_view unit(letters, std::find_if(letters, text.end(), absl::ascii_isdigit));
    const std::optional<int64_t> count = ParseInteger({text.begin(), letters});
    const auto* found =
        std::ranges::find_if(kUnits, [&](const auto& row) { return IsWord(unit, row.first); });
    if (!count || found == kUnits.end() || *count > (max_ms - total_ms) / found->second) {
      return std::nullopt;
    }
    total_ms += *count * found->second;
    text = {unit.end(), text.end()};
  }
  return total_ms > 0 ? std::optional(total_ms) : std::nullopt;
}

}  // namespace hitd
