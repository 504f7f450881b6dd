#include "storage/fold/recovery.h"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "storage/log/segment_writer.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

constexpr uint64_t kFirstSegment = 1;

// Whether the log is no more than an interrupted creation leaves.
absl::StatusOr<bool> LogIsUnused(const DataFolder& folder) {
  HITD_ASSIGN_OR_RETURN(const std::vector<uint64_t> segments, folder.ListSegments());
  if (segments != std::vector{kFirstSegment}) return segments.empty();
  HITD_ASSIGN_OR_RETURN(const auto file, folder.files().Open(folder.SegmentPath(kFirstSegment)));
  return file->size_bytes() <= SegmentHeader::kBytes;
}

}  // namespace

absl::Status CreateIfNew(const DataFolder& folder, Totals& totals) {
  HITD_RETURN_IF_ERROR(folder.CheckFinished());
  HITD_ASSIGN_OR_RETURN(const bool unused, LogIsUnused(folder));
  if (!unused) return absl::OkStatus();
  HITD_ASSIGN_OR_RETURN(const bool has_totals, folder.HasTotalsFiles());
  if (has_totals) {
    HITD_RETURN_IF_ERROR(totals.OpenForReading());
    if (totals.state()) return absl::OkStatus();
    HITD_RETURN_IF_ERROR(totals.OpenForWriting());
  } else {
    HITD_RETURN_IF_ERROR(folder.files().MakeDirectory(folder.totals_dir()));
    HITD_RETURN_IF_ERROR(totals.Create());
  }

  const TotalsState state{RandomStoreId(), LogPosition::StartOf(kFirstSegment, 0)};
  HITD_RETURN_IF_ERROR(folder.files().MakeDirectory(folder.log_dir()));
  HITD_RETURN_IF_ERROR(folder.files().SyncDirectory(folder.root()));
  HITD_RETURN_IF_ERROR(SegmentWriter::Create(folder, state.store_id, kFirstSegment).status());
  return totals.Commit(TotalsBatch(), state);
}

absl::StatusOr<LogExtent> Inspect(const DataFolder& folder, Totals& totals) {
  HITD_RETURN_IF_ERROR(folder.CheckFinished());
  // Before the totals, because a newer hitd may write some that this RocksDB takes for damaged.
  HITD_RETURN_IF_ERROR(CheckLogVersion(folder));
  HITD_ASSIGN_OR_RETURN(const bool has_totals, folder.HasTotalsFiles());
  if (has_totals) HITD_RETURN_IF_ERROR(totals.OpenForReading());
  if (!has_totals || !totals.state()) {
    return absl::DataLossError(fmt::format(
        "the database {} is missing or empty, yet there is a log", folder.totals_dir().string()));
  }
  return CheckLog(folder, totals.state()->store_id, totals.state()->position);
}

absl::Status WithRepairAdvice(const absl::Status& status, const DataFolder& folder) {
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(
      fmt::format("{}; restore a backup, or salvage the rest with: hit-admin repair --data-dir {}",
                  std::string(status.message()), folder.root().string()));
}

}  // namespace hitd
