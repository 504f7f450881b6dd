// get, sum and top.

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "client/cli/views/contents_view.h"
#include "client/cli/views/sum_view.h"
#include "client/cli/views/top_view.h"
#include "storage/status_macros.h"
#include "tools/fleet/clickhouse/sql.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/query/counts.h"
#include "tools/fleet/query/reader.h"

namespace hitd::fleet {
namespace {

struct Selection {
  std::optional<CoveredPeriod> period;
  std::optional<RowSource> rows;  // Nothing if all of the period is unknown.
};

absl::StatusOr<Selection> Select(Reader& reader, const QueryOptions& options) {
  reader.AskAboutPrefix(options.subject);
  const std::string has_prefix = KeyStartsWith(options.subject);
  if (!options.range.names_a_period()) {
    return Selection{.rows = RowSource::Totals(reader.server, reader.roster).Where(has_prefix)};
  }
  Timeline timeline(reader.roster);
  CoveredPeriod period;
  HITD_ASSIGN_OR_RETURN(period.clock, reader.Clock(timeline));
  HITD_ASSIGN_OR_RETURN(period.asked, ResolvePeriod(options.range, period.clock));
  HITD_ASSIGN_OR_RETURN(period.used, timeline.Widen(period.asked));
  if (!period.used) return Selection{.period = period};
  std::vector<BucketRun> runs;
  if (!timeline.Cover(*period.used, runs)) return timeline.ZonesDiffer();
  return Selection{period,
                   RowSource::History(reader.server, reader.roster, runs).Where(has_prefix)};
}

// As many of the first keys as one statement may name.
std::span<const std::string> FirstListed(std::span<const std::string> keys) {
  size_t count = 0;
  for (size_t bytes = 0;
       count < std::min(keys.size(), kMaxListedKeys) && bytes < kMaxListedKeyBytes;) {
    bytes += keys[count++].size();
  }
  return keys.first(count);
}

}  // namespace

Outcome RunGet(const Context& context, const QueryOptions& options) {
  HITD_ASSIGN_OR_RETURN(Reader reader, Reader::Open(context, options));
  reader.AskAboutKeys(options.keys);
  const RowSource rows = RowSource::Totals(reader.server, reader.roster);
  std::map<std::pair<std::string, uint64_t>, WideCount> totals;
  for (std::span<const std::string> rest = options.keys; !rest.empty();) {
    const std::span<const std::string> keys = FirstListed(rest);
    rest = rest.subspan(keys.size());
    HITD_ASSIGN_OR_RETURN(const std::vector<GroupSum> groups,
                          SumGroups(reader.server, rows.Where(KeyIsOneOf(keys)),
                                    {.key = true, .origin = options.by_host}));
    for (const GroupSum& group : groups) totals[{group.key, group.origin}] = group.sum;
  }

  ContentsView view = {.by_host = options.by_host};
  const std::vector<Host> whole_fleet(1);
  for (const std::string& key : options.keys) {
    for (const Host& host : options.by_host ? reader.roster.hosts : whole_fleet) {
      ContentsView::Row& row = view.rows.emplace_back();
      row.key = key;
      row.host = host.name;
      row.wide_total = totals[{key, host.shipment.origin}];
    }
  }
  return reader.Print(view);
}

Outcome RunSum(const Context& context, const QueryOptions& options) {
  HITD_ASSIGN_OR_RETURN(Reader reader, Reader::Open(context, options));
  HITD_ASSIGN_OR_RETURN(const Selection selection, Select(reader, options));
  SumView view = {
      .prefix = options.subject, .period = selection.period, .by_host = options.by_host};
  std::map<std::string, KnownCount> parts;
  if (selection.rows) view.sum = 0;
  for (const Host& host : reader.roster.hosts) parts[host.name] = view.sum;
  if (selection.rows) {
    HITD_ASSIGN_OR_RETURN(const std::vector<GroupSum> groups,
                          SumGroups(reader.server, *selection.rows, {.origin = options.by_host}));
    for (const GroupSum& group : groups) {
      *view.sum += group.sum;
      if (options.by_host) parts[reader.HostName(group.origin)] = group.sum;
    }
  }
  for (const auto& [host, sum] : parts) view.parts.push_back({host, sum});
  return reader.Print(view);
}

Outcome RunTop(const Context& context, const QueryOptions& options) {
  HITD_ASSIGN_OR_RETURN(Reader reader, Reader::Open(context, options));
  HITD_ASSIGN_OR_RETURN(const Selection selection, Select(reader, options));
  TopView view = {
      .prefix = options.subject, .period = selection.period, .by_host = options.by_host};
  if (selection.rows) {
    HITD_ASSIGN_OR_RETURN(Ranking ranking,
                          RankKeys(reader.server, *selection.rows, options.by_host, options.rows));
    view.sum = ranking.sum;
    view.counters = ranking.groups;
    for (GroupSum& group : ranking.top) {
      view.rows.push_back(
          {std::move(group.key), group.sum, options.by_host ? reader.HostName(group.origin) : ""});
    }
  }
  return reader.Print(view);
}

}  // namespace hitd::fleet
