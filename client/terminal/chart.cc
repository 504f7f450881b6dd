#include "client/terminal/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hitd {
namespace {

constexpr std::array kEighthsWide = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
constexpr std::array kEighthsHigh = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
constexpr std::array kAsciiHeights = {"_", ".", ":", "-", "=", "+", "*", "#"};

// From 1 to `steps`, or 0 for zero alone.
size_t Steps(double value, double scale, size_t steps) {
  if (value == 0 || steps == 0) return 0;
  const double share = std::min(std::abs(value) / scale, 1.0);
  return std::max<size_t>(std::lround(share * static_cast<double>(steps)), 1);
}

std::string Repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace

std::string Bar(double value, double scale, size_t columns, const Screen& screen) {
  const size_t whole = Steps(value, scale, columns);
  if (value < 0)
    return screen.Paint(Repeated(screen.has_unicode ? "░" : "-", whole), Ink::kFalling);
  if (!screen.has_unicode) return screen.Paint(Repeated("#", whole), Ink::kRising);
  const size_t eighths = Steps(value, scale, columns * 8);
  return screen.Paint(Repeated("█", eighths / 8) + kEighthsWide[eighths % 8], Ink::kRising);
}

std::string Sparkline(std::span<const std::optional<double>> values, const Screen& screen) {
  double scale = 0;
  for (const auto& value : values) scale = std::max(scale, std::abs(value.value_or(0)));
  const auto& heights = screen.has_unicode ? kEighthsHigh : kAsciiHeights;
  std::string line;
  for (const auto& value : values) {
    line += value ? heights[Steps(*value, scale, heights.size() - 1)] : " ";
  }
  return screen.Paint(line, Ink::kRising);
}

}  // namespace hitd
