#include "client/terminal/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace hitd {

std::string PlainDigits(absl::int128 count) { return fmt::to_string(static_cast<__int128>(count)); }

std::string FormatCount(absl::int128 count) {
  std::string text = PlainDigits(count);
  const size_t first_digit = count < 0 ? 1 : 0;
  for (size_t end = text.size(); end > first_digit + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string FormatCount(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string FormatRate(double rate) {
  const double size = std::abs(rate);
  if (size == 0 || size >= 99.95) return FormatCount(absl::int128(std::round(rate)));
  return fmt::format("{:.{}f}", rate, size < 0.995 ? 2 : 1);
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  constexpr double kRoundsUpToNextUnit = 1023.95;
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= kRoundsUpToNextUnit; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

std::string FormatDuration(std::chrono::seconds duration) {
  const int64_t seconds = std::max<int64_t>(duration.count(), 0);
  const int64_t minutes = seconds / 60;
  const int64_t hours = minutes / 60;
  if (hours >= 24) return fmt::format("{}d {}h", hours / 24, hours % 24);
  if (hours > 0) return fmt::format("{}h {}m", hours, minutes % 60);
  if (minutes > 0) return fmt::format("{}m {}s", minutes, seconds % 60);
  return fmt::format("{}s", seconds);
}

}  // namespace hitd
