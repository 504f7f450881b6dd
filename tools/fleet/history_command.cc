#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "client/cli/views/history_view.h"
#include "client/terminal/quantities.h"
#include "storage/status_macros.h"
#include "tools/fleet/clickhouse/sql.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/query/counts.h"
#include "tools/fleet/query/reader.h"

namespace hitd::fleet {
namespace {

constexpr size_t kMaxPoints = 1'000'000;

// The buckets to show, each at 0 or unknown, and the stored ones that fill them.
struct Chart {
  bool starts_unknown() const { return !points.front().count; }

  Resolution by = Resolution::kMinute;
  std::vector<HistoryPoint> points;
  std::vector<BucketRun> runs;
};

absl::StatusOr<Chart> LayOut(Timeline& timeline, const LocalClock& clock, TimeSpan range,
                             Resolution by) {
  Calendar calendar(clock.zone);
  Chart chart = {.by = by};
  for (int64_t time = range.from; time < range.to;) {
    const TimeSpan bucket = BucketAt(calendar, by, time);
    const bool is_known = timeline.Cover(bucket, chart.runs);
    if (!is_known && timeline.IsKept(by, bucket.from)) return timeline.ZonesDiffer();
    chart.points.push_back({bucket.from, is_known ? KnownCount(0) : std::nullopt});
    time = bucket.to;
  }
  return chart;
}

// Without --by, larger buckets stand in for those that are no longer kept.
absl::StatusOr<Chart> ChooseChart(Timeline& timeline, const LocalClock& clock,
                                  const RangeWords& words) {
  HITD_ASSIGN_OR_RETURN(const HistoryRange asked, ResolveHistory(words, clock));
  HITD_ASSIGN_OR_RETURN(Chart chart, LayOut(timeline, clock, asked.range, asked.by));
  for (const Resolution larger : kUnits) {
    if (words.by || larger <= asked.by || !chart.starts_unknown()) continue;
    absl::StatusOr<Chart> coarser = LayOut(timeline, clock, asked.range, larger);
    if (coarser.ok() && !coarser->starts_unknown()) return coarser;
  }
  return chart;
}

}  // namespace

Outcome RunHistory(const Context& context, const QueryOptions& options) {
  HITD_ASSIGN_OR_RETURN(Reader reader, Reader::Open(context, options));
  reader.AskAboutKeys({&options.subject, 1});
  Timeline timeline(reader.roster);
  HITD_ASSIGN_OR_RETURN(const LocalClock clock, reader.Clock(timeline));
  HITD_ASSIGN_OR_RETURN(const Chart chart, ChooseChart(timeline, clock, options.range));
  const bool by_host = options.by_host && !reader.roster.hosts.empty();
  if (by_host && chart.points.size() * reader.roster.hosts.size() > kMaxPoints) {
    return absl::InvalidArgumentError(
        fmt::format("that is over {} buckets; use a later --since, a larger --by, or no --by-host",
                    FormatCount(kMaxPoints)));
  }
  const RowSource rows = RowSource::History(reader.server, reader.roster, chart.runs);
  HITD_ASSIGN_OR_RETURN(const std::vector<GroupSum> groups,
                        SumGroups(reader.server, rows.Where(KeyIsOneOf({&options.subject, 1})),
                                  {.start = true, .origin = by_host}));

  std::map<std::string, std::vector<HistoryPoint>> series;
  const std::vector<Host> whole_fleet(1);
  for (const Host& host : by_host ? reader.roster.hosts : whole_fleet) {
    series[host.name] = chart.points;
  }
  for (const GroupSum& group : groups) {
    std::vector<HistoryPoint>& points =
        series.try_emplace(by_host ? reader.HostName(group.origin) : "", chart.points)
            .first->second;
    *std::prev(std::ranges::upper_bound(points, group.start, {}, &HistoryPoint::start))->count +=
        group.sum;
  }
  HistoryView view = {.key = options.subject, .by = chart.by, .clock = clock, .by_host = by_host};
  for (auto& [host, points] : series) view.series.push_back({host, std::move(points)});
  return reader.Print(view);
}

}  // namespace hitd::fleet
