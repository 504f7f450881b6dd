#include "storage/maintenance/store_builder.h"

#include <utility>

#include "storage/fold/fold.h"
#include "storage/log/segment_writer.h"
#include "storage/status_macros.h"

namespace hitd {

absl::Status StoreBuilder::Start() {
  HITD_RETURN_IF_ERROR(folder_.files().MakeDirectory(folder_.totals_dir()));
  return totals_.Create();
}

absl::Status StoreBuilder::AddRow(std::string_view row, const Value& value) {
  // About what the value's encoding and RocksDB's memtable add.
  constexpr size_t kRowOverheadBytes = 32;
  if (!rows_) rows_.emplace();
  rows_->Set(static_cast<Space>(row[0]), row.substr(1), value);
  row_bytes_ += row.size() + value.bytes.size() + kRowOverheadBytes;
  return row_bytes_ < kStepBytes ? absl::OkStatus() : CommitRows();
}

absl::Status StoreBuilder::AddChanges(const MemoryTable& changes) {
  HITD_RETURN_IF_ERROR(CommitRows());
  return totals_.Commit(BatchOf(changes), state_);
}

absl::Status StoreBuilder::CommitRows() {
  if (!rows_) return absl::OkStatus();
  TotalsBatch batch = *std::move(rows_);
  rows_.reset();
  row_bytes_ = 0;
  return totals_.Commit(std::move(batch), state_);
}

absl::StatusOr<Censuses> StoreBuilder::Finish(uint64_t last_sequence, const Progress& progress) {
  HITD_RETURN_IF_ERROR(CommitRows());
  HITD_ASSIGN_OR_RETURN(state_.censuses, CountRows(totals_, progress));
  state_.position.sequence = last_sequence;
  HITD_RETURN_IF_ERROR(totals_.Commit(TotalsBatch(), state_));
  // Closes the writer, so that none of RocksDB's threads touches the folder once it is handed on.
  HITD_RETURN_IF_ERROR(totals_.OpenForReading());

  FileSystem& files = folder_.files();
  HITD_RETURN_IF_ERROR(files.SyncDirectory(folder_.totals_dir()));
  HITD_RETURN_IF_ERROR(files.MakeDirectory(folder_.log_dir()));
  HITD_RETURN_IF_ERROR(
      SegmentWriter::Create(folder_, state_.store_id, state_.position.segment).status());
  HITD_RETURN_IF_ERROR(files.SyncDirectory(folder_.root()));
  return state_.censuses;
}

}  // namespace hitd
