#pragma once

#include <cstddef>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/table/memory_table.h"
#include "storage/totals/totals.h"

namespace hitd {

// How large the content of one step's changes may grow, if the step has `memory_bytes` in all.
inline size_t FoldContentLimit(size_t memory_bytes) { return memory_bytes * 2 / 5; }

TotalsBatch BatchOf(const MemoryTable& changes);

// Folds the log into the totals, from their position toward `end`, for as far as `memory_bytes`
// allows, and then removes the segments that are no longer needed. Everything before `end` must
// be synced. The totals hold outcomes and their position, so a step that fails or is cut short
// can simply run again.
absl::Status FoldStep(const DataFolder& folder, Totals& totals, const LogPosition& end,
                      size_t memory_bytes);

// Steps all the way.
absl::Status Fold(const DataFolder& folder, Totals& totals, const LogPosition& end,
                  size_t memory_bytes);

}  // namespace hitd
