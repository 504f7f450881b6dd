#include "client/cli/views/history_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/cli/json.h"
#include "client/cli/views/history_chart.h"
#include "client/cli/views/page.h"
#include "client/cli/views/period.h"

namespace hitd {
namespace {

std::optional<TimeSpan> Covered(const HistoryView& view) {
  if (view.series.empty() || view.series[0].buckets.empty()) return std::nullopt;
  const auto& buckets = view.series[0].buckets;
  return TimeSpan{buckets.front().start,
                  view.end.value_or(BucketEnd(buckets.back().start, view.by, view.clock))};
}

bool IsComplete(const HistoryView& view) {
  return std::ranges::all_of(view.series, [](const HistoryView::Series& series) {
    return std::ranges::all_of(series.buckets,
                               [](const auto& bucket) { return bucket.count.has_value(); });
  });
}

std::string WhyUnknown(const HistoryView& view) {
  if (IsComplete(view)) return "";
  if (view.by == Resolution::kDay) return "Unknown: history is not kept so long.";
  return fmt::format("Unknown: {}s are not kept so long. Try --by {}.", ResolutionName(view.by),
                     view.by == Resolution::kMinute ? "hour" : "day");
}

std::string AsChart(const HistoryView& view, const Screen& screen) {
  Page page(screen);
  page.Phrases({view.key, fmt::format("by {}", ResolutionName(view.by))}, Ink::kBold);
  if (const auto range = Covered(view)) page.Phrases(RangePhrases(*range, view.clock), Ink::kFaint);
  DrawHistory(view, screen, page);
  page.Paragraph(WhyUnknown(view), Ink::kWarning);
  page.Paragraph(view.remark, Ink::kWarning);
  return page.Text();
}

JsonObject AsJson(const HistoryView& view) {
  std::vector<JsonObject> buckets;
  for (const auto& series : view.series) {
    for (const auto& [start, count] : series.buckets) {
      JsonObject& bucket = buckets.emplace_back();
      if (view.by_host) bucket.push_back({"host", series.host});
      bucket.push_back({"start", start});
      bucket.push_back({"time", view.clock.Rfc3339(start)});
      bucket.push_back({"count", NumberOrNull(count)});
    }
  }
  const TimeSpan range = Covered(view).value_or(TimeSpan{});
  JsonObject object = {{"key", view.key},
                       {"by", std::string(ResolutionName(view.by))},
                       {"zone", view.clock.zone_name},
                       {"from", range.from},
                       {"to", range.to},
                       {"complete", IsComplete(view)}};
  if (!view.remark.empty()) object.push_back({"note", view.remark});
  object.push_back({"buckets", std::move(buckets)});
  return object;
}

std::string AsRows(const HistoryView& view, const Output& output) {
  Rows rows(output, view.by_host);
  rows.Heading({"time", "count"});
  for (const auto& series : view.series) {
    for (const auto& [start, count] : series.buckets) {
      rows.Host(series.host).Verbatim(view.clock.Rfc3339(start)).Count(count).End();
    }
  }
  return rows.text();
}

}  // namespace

Rendered Render(const HistoryView& view, const Output& output) {
  if (output.format == Format::kTerminal) return {AsChart(view, output.screen)};
  if (output.format == Format::kJson) return {JsonLine(output.Completed(AsJson(view)))};
  return {AsRows(view, output), view.remark.empty() ? WhyUnknown(view) : view.remark};
}

}  // namespace hitd
