#pragma once

#include <cstddef>
#include <cstdint>

#include "storage/totals/totals.h"

namespace hitd {

// Deletes the rows of the runs that an interrupted Tend() had begun. It has to come before any new
// run is written, since that takes the same id.
absl::Status DiscardDrafts(Totals& totals);

// Drops the runs that are past retention at `now_ms`, rolls fresh minutes into minutes, hours and
// days, and merges small runs, as far as each is due and `free_bytes` of disk allow. No count moves
// between one commit and the next. It writes about `batch_bytes` at a time.
absl::Status Tend(Totals& totals, int64_t now_ms, size_t batch_bytes, uint64_t free_bytes);

// When the passing of time alone next gives Tend() work. INT64_MAX for never.
absl::StatusOr<int64_t> NextTendingMs(const Catalog& catalog);

}  // namespace hitd
