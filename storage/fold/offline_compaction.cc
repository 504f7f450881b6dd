#include "storage/fold/offline_compaction.h"

#include "storage/fold/fold.h"
#include "storage/fold/recovery.h"
#include "storage/log/segment_writer.h"
#include "storage/status_macros.h"

namespace hitd {

absl::Status CompactOffline(const DataFolder& folder, const Clock& clock,
                            const MemoryPlan& memory) {
  Totals totals(folder, memory.cache_bytes);
  HITD_ASSIGN_OR_RETURN(const LogExtent extent, Inspect(folder, totals));
  const LogPosition& end = extent.end;
  if (end == totals.state()->position && end.offset == SegmentHeader::kBytes) {
    return absl::OkStatus();
  }

  const StoreId store_id = totals.state()->store_id;
  HITD_ASSIGN_OR_RETURN(const auto tail, SegmentWriter::Recover(folder, store_id, extent));
  HITD_RETURN_IF_ERROR(tail->CreateSuccessor(folder).status());
  HITD_RETURN_IF_ERROR(tail->Seal(end.sequence, clock.UnixMs()));
  return Fold(folder, totals, LogPosition::StartOf(end.segment + 1, end.sequence),
              memory.fold_bytes);
}

}  // namespace hitd
