#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/totals/totals.h"

namespace hitd {

// What only hitd may tell a fold. Any other goes by what hitd last stored.
struct FoldOrders {
  HistoryRules rules;
  int64_t trusted_ms = 0;
  bool keeps_feed = false;
};

// Folds the log into the totals, from their position toward `end`, for as far as `memory_bytes`
// allows, and then removes the segments that are no longer needed. Everything before `end` must
// be synced. The totals hold outcomes and their position, so a step that fails or is cut short
// can simply run again.
absl::Status FoldStep(const DataFolder& folder, Totals& totals, const LogPosition& end,
                      size_t memory_bytes, const std::optional<FoldOrders>& orders = {});

// Steps all the way.
absl::Status Fold(const DataFolder& folder, Totals& totals, const LogPosition& end,
                  size_t memory_bytes, const std::optional<FoldOrders>& orders = {});

}  // namespace hitd
