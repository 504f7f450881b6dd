#include "client/cli/views/watch_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "client/cli/views/page.h"
#include "client/cli/views/rows.h"
#include "client/terminal/chart.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

constexpr size_t kMinColumnsForTotals = 60;
constexpr size_t kMinTitleColumns = 16;

std::string TitleLine(const WatchView& view, const Screen& screen) {
  const LocalClock& clock = view.clock;
  std::string corner = clock.Text(clock.IsForeignAt(clock.now) ? "%T %Z" : "%T", clock.now);
  if (screen.columns >= kMinColumnsForTotals) corner += "  q quits";
  const size_t room =
      std::max(screen.columns - std::min(screen.columns, corner.size() + 3), kMinTitleColumns);
  const std::string title =
      view.prefix.empty() ? "Busiest counters" : fmt::format("Busiest in \"{}\"", view.prefix);
  return Beside(screen.Paint(Shortened(title, room, screen.ellipsis()), Ink::kBold),
                screen.Paint(corner, Ink::kFaint));
}

// A heading, and a line for each counter.
std::vector<std::string> Figures(const WatchView& view, const Screen& screen) {
  const size_t columns = screen.columns >= kMinColumnsForTotals ? 3 : 2;
  std::vector aligns = {Table::Align::kLeft, Table::Align::kRight, Table::Align::kRight};
  aligns.resize(columns);
  Table table(aligns);
  const auto add = [&](std::vector<std::string> cells) {
    cells.resize(columns);
    table.AddRow(std::move(cells));
  };
  add({"KEY", "PER SEC", "TOTAL"});
  for (const auto& [key, total, rates] : view.counters) {
    const std::optional<double> rate = rates.back();
    add({key, rate ? FormatRate(*rate) : "?", FormatCount(total)});
  }
  // Long keys leave the sparklines a third of the screen.
  return table.Lines(screen.columns * 2 / 3, screen.ellipsis());
}

void DrawCounters(const WatchView& view, const Screen& screen, Page& page) {
  const std::vector<std::string> lines = Figures(view, screen);
  size_t samples = 0;
  for (const WatchedCounter& each : view.counters) samples = std::max(samples, each.rates.size());
  const size_t room = page.RoomAfter(lines.front());
  samples = std::min(samples, room);
  const std::string span =
      fmt::format("LAST {:g}s", static_cast<double>(samples * view.interval.count()) / 1000);
  page.Line(screen.Paint(Beside(lines.front(), span.size() <= room ? span : ""), Ink::kFaint));
  for (size_t i = 0; i < view.counters.size(); ++i) {
    const std::span rates(view.counters[i].rates);
    const size_t shown = std::min(samples, rates.size());
    page.Line(Beside(lines[i + 1],
                     std::string(samples - shown, ' ') + Sparkline(rates.last(shown), screen)));
  }
}

}  // namespace

std::vector<std::string> WatchFrame(const WatchView& view, const Screen& screen) {
  Page page(screen);
  page.Line(TitleLine(view, screen));
  page.Line(
      screen.Paint(Shortened(view.trouble, screen.columns, screen.ellipsis()), Ink::kWarning));
  if (!view.counters.empty()) {
    DrawCounters(view, screen, page);
  } else if (view.trouble.empty()) {
    page.Paragraph(view.has_seen_hits ? "Measuring." : "Waiting for hits.", Ink::kFaint);
  }
  std::vector<std::string> lines = page.lines();
  lines.resize(std::min(lines.size(), screen.rows));
  return lines;
}

std::string WatchLines(const WatchView& view, const Output& output, bool with_heading) {
  const std::string time = view.clock.Rfc3339(view.clock.now);
  std::string json;
  Rows rows(output);
  if (with_heading) rows.Heading({"time", "key", "rate", "total"});
  for (const auto& [key, total, rates] : view.counters) {
    const double rate = std::round(rates.back().value_or(0) * 100) / 100;
    if (output.format == Format::kJson) {
      json += JsonLine({{"time", time}, {"key", key}, {"rate", rate}, {"total", total}});
    } else {
      rows.Verbatim(time).Text(key).Verbatim(fmt::format("{:.2f}", rate)).Count(total).End();
    }
  }
  return output.format == Format::kJson ? json : rows.text();
}

}  // namespace hitd
