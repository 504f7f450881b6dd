#include "client/cli/views/top_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "client/cli/views/page.h"
#include "client/terminal/chart.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"

namespace hitd {
namespace {

constexpr size_t kColumnsBesideCount = 20;  // For the shortest key, a share, and the gaps.

bool IsUnknown(const TopView& view) { return view.period && !view.period->used; }

absl::int128 SumOfOthers(const TopView& view) {
  absl::int128 rest = view.sum;
  for (const TopView::Row& row : view.rows) rest -= row.count;
  return rest;
}

// Beside negative counts, the parts are no fractions of the whole.
bool HasShares(const TopView& view) {
  return view.sum > 0 && SumOfOthers(view) >= 0 &&
         (view.rows.empty() || view.rows.back().count >= 0);
}

double Share(absl::int128 count, const TopView& view) {
  return static_cast<double>(count) / static_cast<double>(view.sum);
}

std::string Percentage(absl::int128 count, const TopView& view) {
  const double percent = 100 * Share(count, view);
  return count > 0 && percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", percent);
}

// A heading, a line for each row, one for the others if there are any, and the sum.
Table Figures(const TopView& view, size_t columns) {
  const bool with_shares =
      HasShares(view) && FormatCount(view.sum).size() + kColumnsBesideCount <= columns;
  std::vector<Table::Align> aligns(view.by_host ? 2 : 1, Table::Align::kLeft);
  aligns.resize(aligns.size() + (with_shares ? 2 : 1), Table::Align::kRight);
  Table table(aligns);
  const auto add = [&](const std::string& key, const std::string& host, const KnownCount& count) {
    std::vector<std::string> cells = {key};
    if (view.by_host) cells.push_back(host);
    cells.push_back(count ? FormatCount(*count) : (view.period ? "COUNT" : "TOTAL"));
    if (with_shares) cells.push_back(count ? Percentage(*count, view) : "SHARE");
    table.AddRow(std::move(cells));
  };
  add("KEY", "HOST", std::nullopt);
  for (const TopView::Row& row : view.rows) add(row.key, row.host, row.count);
  if (const int64_t others = view.counters - std::ssize(view.rows); others > 0) {
    add(FormatCount(others, "other"), "", SumOfOthers(view));
  }
  add("sum", "", view.sum);
  return table;
}

void DrawRows(const TopView& view, const Screen& screen, Page& page) {
  // Long keys leave the bars a fifth of the screen.
  const std::vector<std::string> lines =
      Figures(view, screen.columns).Lines(screen.columns * 4 / 5, screen.ellipsis());
  const double scale = std::max(std::abs(static_cast<double>(view.rows.front().count)),
                                std::abs(static_cast<double>(view.rows.back().count)));
  const size_t room = page.RoomAfter(lines.front());
  page.Line();
  page.Line(screen.Paint(lines.front(), Ink::kFaint));
  size_t next = 1;
  for (const TopView::Row& row : view.rows) {
    page.Line(Beside(lines[next++], Bar(static_cast<double>(row.count), scale, room, screen)));
  }
  if (next + 1 < lines.size()) page.Line(screen.Paint(lines[next], Ink::kFaint));
  page.Line(screen.Paint(lines.back(), Ink::kBold));
}

std::string Title(const TopView& view) {
  if (IsUnknown(view)) return "Top counters";
  if (view.rows.empty()) return view.period ? "No hits on counters" : "No counters";
  std::string all = FormatCount(view.counters, "counter");
  if (view.counters <= std::ssize(view.rows)) return all;
  return fmt::format("Top {} of {}", FormatCount(std::ssize(view.rows)), all);
}

std::string AsChart(const TopView& view, const Screen& screen) {
  Page page(screen);
  page.Phrases(WithPrefix({Title(view)}, view.prefix), Ink::kBold);
  if (const auto& period = view.period) {
    page.Phrases(RangePhrases(period->used.value_or(period->asked), period->clock), Ink::kFaint);
  }
  if (!view.rows.empty()) DrawRows(view, screen, page);
  page.Paragraph(Caveat(view.period), Ink::kWarning);
  return page.Text();
}

JsonObject AsJson(const TopView& view) {
  JsonObject object = {{"prefix", view.prefix}};
  AppendPeriod(object, view.period);
  if (IsUnknown(view)) {
    for (const char* name : {"sum", "counters", "top"}) object.push_back({name, nullptr});
    return object;
  }
  const bool has_shares = HasShares(view);
  std::vector<JsonObject> top;
  for (const TopView::Row& row : view.rows) {
    JsonObject& each = top.emplace_back();
    if (view.by_host) each.push_back({"host", row.host});
    each.push_back({"key", row.key});
    each.push_back({"count", row.count});
    each.push_back({"share", has_shares ? JsonValue(Share(row.count, view)) : nullptr});
  }
  object.push_back({"sum", view.sum});
  object.push_back({"counters", view.counters});
  object.push_back({"top", std::move(top)});
  return object;
}

std::string AsRows(const TopView& view, const Output& output) {
  const bool has_shares = HasShares(view);
  Rows rows(output, view.by_host);
  rows.Heading({"key", "count", "share", "from", "to"});
  for (const TopView::Row& row : view.rows) {
    rows.Host(row.host).Text(row.key).Count(row.count);
    if (rows.is_csv())
      rows.Verbatim(has_shares ? fmt::format("{:.6f}", Share(row.count, view)) : "");
    AppendPeriod(rows, view.period);
    rows.End();
  }
  return rows.text();
}

}  // namespace

Rendered Render(const TopView& view, const Output& output) {
  if (output.format == Format::kTerminal) return {AsChart(view, output.screen)};
  if (output.format == Format::kJson) return {JsonLine(output.Completed(AsJson(view)))};
  return {AsRows(view, output), Caveat(view.period)};
}

}  // namespace hitd
