#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hitd/rows.h"
#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/tables/shipments.h"

namespace hitd::fleet {

// Sends one shipment's rows in bounded memory, filling each batch while the one before is on its
// way.
class RowSender {
 public:
  // Buckets that start before `cutoffs` are left out. The arguments must outlive this.
  RowSender(ClickHouse& server, const Shipment& shipment, const UnitTimes& cutoffs);

  // `total` and `history` stand in for the counter's own.
  absl::Status Add(const ChangedCounter& counter, const std::optional<WideCount>& total,
                   std::span<const BucketCount> history);

  // Returns once every shard has every row.
  absl::Status Flush();

  // After a full shipment's rows: restamps the fleet's buckets that are older than any the host
  // keeps, so that they outlive the old floor.
  absl::Status CarryOver(Stamp old_floor, const UnitTimes& horizons);

  int64_t counters() const { return counters_; }
  int64_t buckets() const { return buckets_; }
  int64_t first_day() const { return first_day_; }
  bool has_erased() const { return has_erased_; }

 private:
  // Rows for one table and unit. They come in the table's order, which spares ClickHouse a sort.
  class Stream {
   public:
    Stream(const Endpoint& endpoint, const char* table);

    RowBinary& rows() { return filling_; }
    absl::Status SendIfFull();
    absl::Status Send();
    absl::Status Wait();

   private:
    const Endpoint& endpoint_;
    const char* table_;
    std::optional<ClickHouse> server_;
    RowBinary filling_;
    RowBinary sending_;
    std::future<absl::Status> sent_;  // Last, so that it is awaited before the rest is destroyed.
  };

  // Inserts the origin's older buckets that meet `condition` again, with these halves of a count.
  absl::Status Restamp(const char* count, const std::string& condition);

  ClickHouse& server_;
  const Shipment& shipment_;
  const UnitTimes& cutoffs_;
  Stream totals_;
  PerUnit<Stream> history_;
  std::vector<std::string> erased_keys_;
  size_t erased_bytes_ = 0;
  bool has_erased_ = false;
  int64_t counters_ = 0;
  int64_t buckets_ = 0;
  int64_t first_day_ = INT64_MAX;
};

}  // namespace hitd::fleet
