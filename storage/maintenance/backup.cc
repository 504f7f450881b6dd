#include "storage/maintenance/backup.h"

#include <system_error>

#include "storage/fold/recovery.h"
#include "storage/fold/replay.h"
#include "storage/maintenance/row_scan.h"
#include "storage/maintenance/store_builder.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

absl::Status CopyBlocks(const Totals& totals, StoreBuilder& builder, const Progress& progress) {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals.Read());
  const uint64_t total_bytes = builder.catalog().history_bytes();
  uint64_t done_bytes = 0;
  RowCursor rows = reader.Rows(kEndOfRows);
  for (rows.Seek(kBlockRowPrefix); rows.valid() && IsBlockRow(rows.row()); rows.Next()) {
    progress("Copying the history", done_bytes += rows.bytes().size(), total_bytes);
    HITD_RETURN_IF_ERROR(builder.AddBlock(rows.row(), rows.bytes()));
  }
  if (rows.valid()) rows.Reject();
  return rows.status();
}

absl::StatusOr<Censuses> Copy(const DataFolder& source, const Totals& totals, const LogExtent& log,
                              const DataFolder& destination, const Progress& progress) {
  StoreBuilder builder(destination);
  absl::Status written = builder.Start();
  HITD_RETURN_IF_ERROR(written);
  builder.SetCatalog(totals.state()->history);
  HITD_RETURN_IF_ERROR(ScanRows(totals, "Copying the totals", progress,
                                [&](std::string_view row, const Value& value) {
                                  written = builder.AddRow(row, value);
                                  return written.ok();
                                }));
  HITD_RETURN_IF_ERROR(written);
  HITD_RETURN_IF_ERROR(CopyBlocks(totals, builder, progress));
  HITD_RETURN_IF_ERROR(builder.CommitRows());

  const uint64_t first_sequence = totals.state()->position.sequence;
  for (TotalsState state = *totals.state(); state.position != log.end;) {
    const double share = static_cast<double>(state.position.sequence - first_sequence) /
                         static_cast<double>(log.end.sequence - first_sequence + 1);
    progress("Copying the log", static_cast<uint64_t>(share * log.frame_bytes), log.frame_bytes);
    std::unique_ptr<ChangeSet> changes = builder.NewChanges();
    HITD_RETURN_IF_ERROR(Replay(source, builder.totals(), log.end, StoreBuilder::kStepBytes,
                                {changes->table, &changes->history}, state));
    HITD_RETURN_IF_ERROR(builder.AddChanges(std::move(changes), state.position.sequence));
  }
  return builder.Finish(log.end.sequence, progress);
}

absl::StatusOr<Censuses> Conclude(const absl::StatusOr<Censuses>& copied,
                                  const DataFolder& destination) {
  if (!copied.ok()) {
    std::error_code harmless;  // The mark stays, whatever else does.
    std::filesystem::remove_all(destination.totals_dir(), harmless);
    std::filesystem::remove_all(destination.log_dir(), harmless);
    return copied;
  }
  HITD_RETURN_IF_ERROR(destination.files().Remove(destination.unfinished_backup()));
  HITD_RETURN_IF_ERROR(destination.files().SyncDirectory(destination.root()));
  return copied;
}

}  // namespace

absl::Status BeginBackup(const DataFolder& destination) {
  HITD_ASSIGN_OR_RETURN(const auto mark,
                        destination.files().Create(destination.unfinished_backup()));
  HITD_RETURN_IF_ERROR(mark->Sync());
  return destination.files().SyncDirectory(destination.root());
}

absl::StatusOr<Censuses> BackUpStore(const DataFolder& store, const DataFolder& destination,
                                     const Progress& progress) {
  Totals totals(store, kToolCacheBytes);
  HITD_ASSIGN_OR_RETURN(const LogExtent log, Inspect(store, totals));
  return Conclude(Copy(store, totals, log, destination, progress), destination);
}

absl::StatusOr<Censuses> BackUpCheckpoint(const DataFolder& checkpoint,
                                          const DataFolder& destination, const Progress& progress) {
  Totals totals(checkpoint, kToolCacheBytes);
  HITD_RETURN_IF_ERROR(OpenCheckpoint(checkpoint, totals));
  const LogExtent no_log{.end = totals.state()->position};
  return Conclude(Copy(checkpoint, totals, no_log, destination, progress), destination);
}

}  // namespace hitd
