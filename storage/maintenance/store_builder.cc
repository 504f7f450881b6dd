#include "storage/maintenance/store_builder.h"

#include <algorithm>
#include <utility>

#include "storage/fold/commit.h"
#include "storage/log/segment_writer.h"
#include "storage/status_macros.h"

namespace hitd {

absl::Status StoreBuilder::Start() {
  HITD_RETURN_IF_ERROR(folder_.files().MakeDirectory(folder_.totals_dir()));
  return totals_.Create();
}

absl::Status StoreBuilder::AddRow(std::string_view row, const Value& value) {
  rows_.Set(static_cast<Space>(row[0]), row.substr(1), value);
  return NoteRow(row.size() + value.bytes.size());
}

absl::Status StoreBuilder::AddBlock(std::string_view row, std::string_view bytes) {
  if (!std::ranges::binary_search(catalog().runs, RunOfBlock(row), {}, &Run::id)) {
    return absl::OkStatus();
  }
  rows_.Put(row, bytes);
  return NoteRow(row.size() + bytes.size());
}

absl::Status StoreBuilder::NoteRow(size_t size_bytes) {
  // About what the value's encoding and RocksDB's memtable add.
  constexpr size_t kRowOverheadBytes = 32;
  row_bytes_ += size_bytes + kRowOverheadBytes;
  return row_bytes_ < kStepBytes ? absl::OkStatus() : CommitRows();
}

absl::Status StoreBuilder::CommitRows() {
  row_bytes_ = 0;
  return rows_.empty() ? absl::OkStatus() : totals_.Commit(rows_, state_);
}

absl::Status StoreBuilder::AddChanges(std::unique_ptr<ChangeSet> changes, uint64_t last_sequence) {
  HITD_RETURN_IF_ERROR(CommitRows());
  return CommitChanges(totals_, std::move(changes), last_sequence, kStepBytes, state_);
}

absl::StatusOr<Censuses> StoreBuilder::Finish(uint64_t last_sequence, const Progress& progress) {
  HITD_RETURN_IF_ERROR(CommitRows());
  HITD_ASSIGN_OR_RETURN(state_.censuses, CountRows(totals_, progress));
  state_.position.sequence = last_sequence;
  state_.history.erased_sequence = 0;
  HITD_RETURN_IF_ERROR(totals_.Commit(rows_, state_));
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
