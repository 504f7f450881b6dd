// The queries that add up rows.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/query/hosts.h"
#include "tools/fleet/query/timeline.h"

namespace hitd::fleet {

// The rows that count, as the FROM and WHERE of a query.
class RowSource {
 public:
  static RowSource Totals(const ClickHouse& server, const Roster& roster);
  static RowSource History(const ClickHouse& server, const Roster& roster,
                           const std::vector<BucketRun>& runs);

  RowSource Where(const std::string& condition) const;

  const std::string& sql() const { return sql_; }
  bool is_history() const { return is_history_; }

 private:
  RowSource(std::string sql, bool is_history) : sql_(std::move(sql)), is_history_(is_history) {}

  std::string sql_;
  bool is_history_;
};

struct Grouping {
  bool key = false;
  bool start = false;
  bool origin = false;
};

// Only the fields that were grouped by are set.
struct GroupSum {
  std::string key;
  int64_t start = 0;
  uint64_t origin = 0;
  WideCount sum = 0;
};

absl::StatusOr<std::vector<GroupSum>> SumGroups(ClickHouse& server, const RowSource& rows,
                                                Grouping by);

struct Ranking {
  std::vector<GroupSum> top;  // Largest first, ties by key.
  WideCount sum = 0;          // Of all groups, read in the same pass,
  int64_t groups = 0;         // and how many those are. In history, groups at 0 are left out.
};

absl::StatusOr<Ranking> RankKeys(ClickHouse& server, const RowSource& rows, bool by_origin,
                                 int64_t limit);

}  // namespace hitd::fleet
