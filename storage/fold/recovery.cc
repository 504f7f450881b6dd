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

// Puts on disk what an earlier attempt did in `directory`. If that attempt's sync failed, another
// writes nothing unless the directory has changed again.
absl::Status SettleDirectory(FileSystem& files, const Path& directory) {
  const Path scratch = directory / "scratch";
  absl::Status removed = files.Remove(scratch);
  if (absl::IsNotFound(removed)) {
    HITD_RETURN_IF_ERROR(files.Create(scratch).status());
    removed = files.Remove(scratch);
  }
  return removed.ok() ? files.SyncDirectory(directory) : removed;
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
    // Or a table file that was removed could come back to a database that is half cleared.
    HITD_RETURN_IF_ERROR(SettleDirectory(folder.files(), folder.totals_dir()));
    HITD_RETURN_IF_ERROR(totals.Create());
  }

  const TotalsState state{RandomStoreId(), LogPosition::StartOf(kFirstSegment, 0)};
  HITD_RETURN_IF_ERROR(folder.files().MakeDirectory(folder.log_dir()));
  HITD_RETURN_IF_ERROR(SettleDirectory(folder.files(), folder.root()));
  HITD_RETURN_IF_ERROR(SegmentWriter::Create(folder, state.store_id, kFirstSegment).status());
  TotalsBatch no_rows;
  return totals.Commit(no_rows, state);
}

absl::StatusOr<LogExtent> Inspect(const DataFolder& folder, Totals& totals) {
  HITD_RETURN_IF_ERROR(folder.CheckFinished());
  // Before the totals, because a newer hitd may write some that this RocksDB takes for damaged.
  HITD_RETURN_IF_ERROR(CheckLogVersion(folder));
  HITD_ASSIGN_OR_RETURN(const bool has_totals, folder.HasTotalsFiles());
  if (has_totals) HITD_RETURN_IF_ERROR(totals.OpenForReading());
  if (!has_totals || !totals.state()) {
    HITD_ASSIGN_OR_RETURN(const bool unused, LogIsUnused(folder));
    if (unused) {
      return absl::NotFoundError(
          fmt::format("{} holds no data yet, because hitd's first start was cut short; start hitd",
                      folder.root().string()));
    }
    return absl::DataLossError(fmt::format(
        "the database {} is missing or empty, yet there is a log", folder.totals_dir().string()));
  }
  return CheckLog(folder, totals.state()->store_id, totals.state()->position);
}

absl::Status SettleCreation(Totals& totals, const LogExtent& extent) {
  if (extent.end != LogPosition::StartOf(kFirstSegment, 0)) return absl::OkStatus();
  return totals.OpenForWriting();  // Which writes and syncs a new MANIFEST.
}

absl::Status WithRepairAdvice(const absl::Status& status, const DataFolder& folder) {
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(
      fmt::format("{}; restore a backup, or salvage the rest with: hit-admin repair --data-dir {}",
                  std::string(status.message()), folder.root().string()));
}

}  // namespace hitd
