#pragma once

#include <cstddef>
#include <memory>

#include "storage/fold/change_set.h"
#include "storage/totals/totals.h"

namespace hitd {

// Writes the changes into the totals and the history, in one atomic step with `state`, whose
// catalog it brings up to date. `last_sequence` is the last frame that they come from. The changes
// are gone by the time that RocksDB makes its own copy.
//
// Only erasures may reach the disk earlier, `batch_bytes` at a time.
absl::Status CommitChanges(Totals& totals, std::unique_ptr<ChangeSet> changes,
                           uint64_t last_sequence, size_t batch_bytes, TotalsState& state);

}  // namespace hitd
