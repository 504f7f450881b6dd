#include "storage/fold/fold.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "storage/files/checkpoint.h"
#include "storage/fold/replay.h"
#include "storage/fold/sorted_entries.h"
#include "storage/status_macros.h"
#include "storage/table/prefetch.h"

namespace hitd {
namespace {

// The table is gone by the time that RocksDB makes its own copy of the batch.
absl::StatusOr<TotalsBatch> Collect(const DataFolder& folder, const Totals& totals,
                                    const LogPosition& end, size_t memory_bytes,
                                    TotalsState& state) {
  MemoryTable changes;
  HITD_RETURN_IF_ERROR(Replay(folder, totals, end, FoldContentLimit(memory_bytes), changes, state));
  return BatchOf(changes);
}

}  // namespace

TotalsBatch BatchOf(const MemoryTable& changes) {
  constexpr size_t kLookAhead = 16;
  const std::vector<SortedEntry> entries = SortEntries(changes);
  TotalsBatch batch(changes.content_bytes() + sizeof(TotalsState) * 2);
  for (Space space = 0; space < kSpaceCount; ++space) {
    if (changes.was_cleared(space)) batch.Clear(space);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    PrefetchLine(entries[std::min(i + kLookAhead, entries.size() - 1)].entry);
    const Entry& entry = *entries[i].entry;
    batch.Set(entry.space, entry.name(), entry.value());
  }
  return batch;
}

absl::Status FoldStep(const DataFolder& folder, Totals& totals, const LogPosition& end,
                      size_t memory_bytes) {
  // Their links cost no space until a fold lets RocksDB replace the files.
  Checkpoint::Sweep(folder);
  HITD_RETURN_IF_ERROR(totals.OpenForWriting());
  TotalsState state = totals.state().value();
  if (state.position != end) {
    HITD_ASSIGN_OR_RETURN(TotalsBatch batch, Collect(folder, totals, end, memory_bytes, state));
    HITD_RETURN_IF_ERROR(totals.Commit(std::move(batch), state));
  }
  return folder.RemoveSegmentsBelow(state.position.segment);
}

absl::Status Fold(const DataFolder& folder, Totals& totals, const LogPosition& end,
                  size_t memory_bytes) {
  do {
    HITD_RETURN_IF_ERROR(FoldStep(folder, totals, end, memory_bytes));
  } while (totals.state()->position != end);
  return absl::OkStatus();
}

}  // namespace hitd
