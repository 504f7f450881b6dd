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

ProgressBar::ProgressBar() : enabled_(CanRedraw(STDERR_FILENO)) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::Update(std::string_view label, uint64_t done_bytes, uint64_t total_bytes) {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < next_draw_) return;
  next_draw_ = now + kDrawInterval;
  drawn_ = true;
  // Some terminals wrap as soon as the last column is written.
  const size_t columns = std::max<size_t>(TerminalColumns(STDERR_FILENO) - 1, 1);
  std::fputs((kEraseLine + ProgressLine(label, done_bytes, total_bytes, columns)).c_str(), stderr);
}

std::string ProgressLine(std::string_view label, uint64_t done_bytes, uint64_t total_bytes,
                         size_t columns) {
  const uint64_t percent = done_bytes >= total_bytes ? 100 : done_bytes * 100 / total_bytes;
  const std::string bar(percent * kBarColumns / 100, '#');
  const std::string line = fmt::format("{} [{:<{}}] {:3}%  {} of {}", label, bar, kBarColumns,
                                       percent, FormatBytes(done_bytes), FormatBytes(total_bytes));
  const bool fits = DisplayWidth(line) <= columns;
  return Shortened(fits ? line : fmt::format("{} {}%", label, percent), columns);
}

}  // namespace hitd
