#include "tools/fleet/query/counts.h"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include "storage/status_macros.h"
#include "tools/fleet/tables/split_count.h"

namespace hitd::fleet {
namespace {

std::vector<std::string> Columns(Grouping by, const char* key) {
  std::vector<std::string> columns;
  if (by.key) columns.emplace_back(key);
  if (by.start) columns.emplace_back("start");
  if (by.origin) columns.emplace_back("origin");
  return columns;
}

std::string GroupedQuery(const RowSource& rows, Grouping by) {
  std::vector<std::string> selected = Columns(by, "hex(key)");
  selected.emplace_back(kSumColumns);
  const std::vector<std::string> grouped = Columns(by, "key");
  return fmt::format("SELECT {} {}{}{}", fmt::join(selected, ", "), rows.sql(),
                     grouped.empty() ? "" : " GROUP BY ", fmt::join(grouped, ", "));
}

GroupSum GroupOf(Row& row, Grouping by) {
  return {.key = by.key ? row.Bytes() : "",
          .start = by.start ? row.Signed() : 0,
          .origin = by.origin ? row.Unsigned() : 0,
          .sum = ReadSum(row)};
}

std::vector<GroupSum> GroupsOf(Result& result, Grouping by) {
  std::vector<GroupSum> groups;
  groups.reserve(result.rows.size());
  for (Row& row : result.rows) groups.push_back(GroupOf(row, by));
  return groups;
}

}  // namespace

// FINAL picks each row's highest stamp, merged yet or not. All rows of a key are on one shard.
RowSource RowSource::Totals(const ClickHouse& server, const Roster& roster) {
  return {fmt::format("FROM {} FINAL WHERE stamp >= {} AND is_deleted = 0 "
                      "AND (expires_at_ms = 0 OR expires_at_ms > {})",
                      server.Table("total_rows"), roster.Floor(), absl::ToUnixMillis(absl::Now())),
          false};
}

RowSource RowSource::History(const ClickHouse& server, const Roster& roster,
                             const std::vector<BucketRun>& runs) {
  return {fmt::format("FROM {} FINAL WHERE stamp >= {} AND {}", server.Table("history_rows"),
                      roster.Floor(), IsInRuns(runs)),
          true};
}

RowSource RowSource::Where(const std::string& condition) const {
  return {fmt::format("{} AND {}", sql_, condition), is_history_};
}

absl::StatusOr<std::vector<GroupSum>> SumGroups(ClickHouse& server, const RowSource& rows,
                                                Grouping by) {
  HITD_ASSIGN_OR_RETURN(Result result, server.Select(GroupedQuery(rows, by)));
  return GroupsOf(result, by);
}

absl::StatusOr<Ranking> RankKeys(ClickHouse& server, const RowSource& rows, bool by_origin,
                                 int64_t limit) {
  const Grouping by = {.key = true, .origin = by_origin};
  HITD_ASSIGN_OR_RETURN(
      Result result,
      server.Select(fmt::format(
          "{} WITH TOTALS {} ORDER BY sum_high DESC, sum_low DESC, {} LIMIT {}",
          GroupedQuery(rows, by), rows.is_history() ? "HAVING sum_high != 0 OR sum_low != 0" : "",
          fmt::join(Columns(by, "key"), ", "), limit)));
  if (result.rows.empty()) return Ranking{};
  return Ranking{GroupsOf(result, by), GroupOf(result.totals, by).sum, result.rows_before_limit};
}

}  // namespace hitd::fleet
