#include "client/terminal/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "client/terminal/quantities.h"
#include "client/terminal/screen.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

constexpr std::chrono::milliseconds kDrawInterval(100);
constexpr size_t kBarColumns = 24;
constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

ProgressBar::ProgressBar(ProgressUnit unit) : unit_(unit), enabled_(CanRedraw(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::Update(std::string_view label, uint64_t done, uint64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < next_draw_) return;
  next_draw_ = now + kDrawInterval;
  drawn_ = true;
  // Some terminals wrap as soon as the last column is written.
  const size_t columns = std::max<size_t>(TerminalColumns(STDERR_FILENO) - 1, 1);
  std::fputs((kEraseLine + ProgressLine(label, done, total, columns, unit_)).c_str(), stderr);
}

std::string ProgressLine(std::string_view label, uint64_t done, uint64_t total, size_t columns,
                         ProgressUnit unit) {
  const auto amount = [unit](uint64_t number) {
    return unit == ProgressUnit::kBytes ? FormatBytes(number) : FormatCount(number);
  };
  const uint64_t percent = done >= total ? 100 : done * 100 / total;
  const std::string bar(percent * kBarColumns / 100, '#');
  const std::string line = fmt::format("{} [{:<{}}] {:3}%  {} of {}", label, bar, kBarColumns,
                                       percent, amount(done), amount(total));
  const bool fits = DisplayWidth(line) <= columns;
  return Shortened(fits ? line : fmt::format("{} {}%", label, percent), columns);
}

}  // namespace hitd
