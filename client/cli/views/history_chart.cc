#include "client/cli/views/history_chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "client/terminal/chart.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

// A shorter lull keeps its rows, so that the chart keeps its shape.
constexpr size_t kShortestFoldedLull = 7;
constexpr size_t kMinBarColumnsBesideNote = 16;
constexpr std::string_view kRunning = "so far";

// One bucket, or a run of them that are all zero or all unknown.
struct ChartRow {
  HistoryPoint first;
  size_t buckets = 1;
  std::string label;
  std::string count;
};

std::string Label(int64_t start, const HistoryView& view) {
  const LocalClock& clock = view.clock;
  if (view.by != Resolution::kDay) {
    return clock.Text(clock.IsRepeated(start) ? "  %H:%M %Z" : "  %H:%M", start);
  }
  const int64_t midnight = clock.Instant(absl::CivilDay(clock.Civil(start)));
  // It follows an earlier --timezone, or begins where that ended.
  if (start != midnight) return clock.Text("%a %Y-%m-%d %H:%M", start);
  const double hours = static_cast<double>(BucketEnd(start, view.by, clock) - midnight) / 3600;
  return clock.Text("%a %Y-%m-%d", start) + (hours == 24 ? "" : fmt::format(" ({}h)", hours));
}

std::vector<ChartRow> RowsOf(std::span<const HistoryPoint> buckets, const HistoryView& view) {
  std::vector<ChartRow> rows;
  while (!buckets.empty()) {
    const KnownCount count = buckets.front().count;
    size_t run = 1;
    if (count.value_or(0) == 0) {
      while (run < buckets.size() && buckets[run].count == count) ++run;
      if (count && run < kShortestFoldedLull) run = 1;
    }
    rows.push_back({.first = buckets.front(),
                    .buckets = run,
                    .label = Label(buckets.front().start, view),
                    .count = count ? FormatCount(*count) : "unknown"});
    buckets = buckets.subspan(run);
  }
  return rows;
}

std::vector<std::string> Summary(std::span<const HistoryPoint> buckets, Resolution by) {
  absl::int128 sum = 0;
  absl::int128 peak = absl::Int128Min();
  absl::int128 low = 0;
  int64_t known = 0;
  for (const auto& [start, count] : buckets) {
    if (!count) continue;
    sum += *count;
    peak = std::max(peak, *count);
    low = std::min(low, *count);
    ++known;
  }
  if (known == 0) return {"sum unknown"};
  if (known == 1 || (sum == 0 && peak == 0)) return {"sum " + FormatCount(sum)};
  const double mean = static_cast<double>(sum) / static_cast<double>(known);
  std::vector<std::string> phrases = {
      "sum " + FormatCount(sum), fmt::format("mean {}/{}", FormatRate(mean), ResolutionName(by)),
      "peak " + FormatCount(peak)};
  if (low < 0) phrases.push_back("low " + FormatCount(low));
  return phrases;
}

class Chart {
 public:
  Chart(const HistoryView& view, const Screen& screen, Page& page)
      : view_(view), screen_(screen), page_(page) {}

  void Measure(std::span<const ChartRow> rows) {
    for (const ChartRow& row : rows) {
      label_columns_ = std::max(label_columns_, row.label.size());
      count_columns_ = std::max(count_columns_, row.count.size());
      scale_ = std::max(scale_, std::abs(static_cast<double>(row.first.count.value_or(0))));
    }
  }

  void Draw(std::span<const ChartRow> rows) {
    std::string day;
    for (const ChartRow& row : rows) {
      const std::string its_day = view_.clock.Text("%a %Y-%m-%d", row.first.start);
      if (view_.by != Resolution::kDay && its_day != day) page_.Line(day = its_day);
      const std::string figures =
          fmt::format("{:<{}}  {:>{}}", row.label, label_columns_, row.count, count_columns_);
      const bool is_blank = row.first.count.value_or(0) == 0;
      page_.Line(Beside(screen_.Paint(figures, is_blank ? Ink::kFaint : Ink::kPlain),
                        Picture(row, &row == &rows.back(), page_.RoomAfter(figures))));
    }
  }

 private:
  std::string Picture(const ChartRow& row, bool is_last, size_t room) const {
    if (row.buckets > 1) {
      const std::string length =
          "for " + FormatCount(static_cast<int64_t>(row.buckets), ResolutionName(view_.by));
      return screen_.Paint(length.size() <= room ? length : fmt::format("x{}", row.buckets),
                           Ink::kFaint);
    }
    const bool has_note_room = room > kMinBarColumnsBesideNote + kRunning.size();
    std::string bar = Bar(static_cast<double>(row.first.count.value_or(0)), scale_,
                          has_note_room ? room - kRunning.size() - 1 : room, screen_);
    const int64_t end = view_.end.value_or(BucketEnd(row.first.start, view_.by, view_.clock));
    if (has_note_room && is_last && end > view_.clock.now) {
      bar.append(bar.empty() ? 0 : 1, ' ').append(screen_.Paint(kRunning, Ink::kFaint));
    }
    return bar;
  }

  const HistoryView& view_;
  const Screen& screen_;
  Page& page_;
  size_t label_columns_ = 0;
  size_t count_columns_ = 0;
  double scale_ = 0;
};

}  // namespace

void DrawHistory(const HistoryView& view, const Screen& screen, Page& page) {
  Chart chart(view, screen, page);
  std::vector<std::vector<ChartRow>> rows;
  rows.reserve(view.series.size());
  for (const auto& series : view.series) {
    chart.Measure(rows.emplace_back(RowsOf(series.buckets, view)));
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    page.Line();
    if (view.by_host) page.Phrases({view.series[i].host}, Ink::kBold);
    chart.Draw(rows[i]);
    page.Line();
    page.Phrases(Summary(view.series[i].buckets, view.by), Ink::kBold, "   ");
  }
}

}  // namespace hitd
