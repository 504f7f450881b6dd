#include "storage/totals/totals.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include <rocksdb/db.h>
#include <rocksdb/experimental.h>
#include <rocksdb/utilities/checkpoint.h>

#include "storage/status_macros.h"
#include "storage/totals/ordered_env.h"
#include "storage/totals/rocksdb_calls.h"
#include "storage/totals/rocksdb_options.h"

namespace hitd {
namespace {

// Roughly the bytes of the live rows.
uint64_t Weight(const TotalsState& state) {
  constexpr uint64_t kBytesPerKey = 24;
  uint64_t bytes = 0;
  for (const Census& census : state.censuses)
    bytes += census.keys * kBytesPerKey + census.value_bytes;
  return bytes;
}

}  // namespace

Totals::Totals(const DataFolder& folder, size_t cache_bytes)
    : path_(folder.totals_dir()),
      env_(MakeOrderedEnv(folder.files().rocksdb_env())),
      options_(std::make_unique<rocksdb::Options>(MakeRocksDbOptions(env_.get(), cache_bytes))),
      closed_because_(absl::FailedPreconditionError("the totals are not open")) {}

Totals::~Totals() { Close(); }

void Totals::Close() {
  const std::lock_guard lock(snapshots_->mutex);
  for (const TotalsSnapshot* snapshot : snapshots_->held) db_->ReleaseSnapshot(snapshot->instant);
  snapshots_->held.clear();
  db_.reset();
}

absl::Status Totals::OpenForReading() {
  const std::unique_lock lock(reopening_);
  return Open(false, false);
}

absl::Status Totals::OpenForWriting() {
  if (writable_) return absl::OkStatus();
  const std::unique_lock lock(reopening_);
  absl::Status status = Open(true, false);
  if (!status.ok()) Open(false, false).IgnoreError();  // Kept in `closed_because_`.
  return status;
}

absl::Status Totals::Create() {
  const std::unique_lock lock(reopening_);
  Close();
  HITD_RETURN_IF_ERROR(Translate(rocksdb::DestroyDB(path_, *options_), "clear", path_));
  return Open(true, true);
}

absl::Status Totals::Open(bool writable, bool create) {
  Close();
  options_->create_if_missing = create;
  closed_because_ = Translate(OpenDatabase(*options_, path_, writable, db_), "open", path_);
  if (closed_because_.ok()) {
    const auto state = ReadState(nullptr);
    closed_because_ = state.status();
    state_ = state.value_or(std::nullopt);
  }
  if (!closed_because_.ok()) db_.reset();
  writable_ = writable && db_ != nullptr;
  return closed_because_;
}

absl::StatusOr<std::optional<TotalsState>> Totals::ReadState(
    const rocksdb::Snapshot* instant) const {
  rocksdb::ReadOptions options;
  options.snapshot = instant;
  std::string bytes;
  const rocksdb::Status status = db_->Get(options, kStateRow, &bytes);
  if (status.IsNotFound()) return std::nullopt;
  HITD_RETURN_IF_ERROR(Translate(status, "read", path_));
  return TotalsState::Decode(bytes, path_);
}

// hitd's log is the only write-ahead log. The rows and the state enter one memtable of one column
// family, which becomes one file in one step, so neither can reach the disk without the other.
absl::Status Totals::Commit(TotalsBatch& batch, const TotalsState& state) {
  if (!writable_) return absl::FailedPreconditionError("the totals are not open for writing");
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  TotalsState stored = state;
  stored.commit_count = state_ ? state_->commit_count + 1 : 1;
  std::string bytes = stored.Encode();
  bytes.resize(std::max(bytes.size(), kTableBlockBytes));  // So that each ends its block.
  batch.Put(kStateRow, bytes);
  batch.Put(kSpareStateRow, bytes);
  rocksdb::Status status = db_->Write(options, batch.batch_.get());
  const std::vector<TotalsBatch::Range> purged = std::move(batch.purged_);
  batch = TotalsBatch();
  if (status.ok()) status = db_->Flush({});
  writable_ = status.ok();
  HITD_RETURN_IF_ERROR(Translate(status, "write", path_));
  if (state_) peak_weight_ = std::max(peak_weight_, Weight(*state_));
  state_ = std::move(stored);
  for (const TotalsBatch::Range& range : purged) PlanPurge(range);
  ReclaimIfShrunk();
  FinishPurges();
  return absl::OkStatus();
}

void Totals::PlanPurge(const TotalsBatch::Range& range) {
  std::erase_if(unfinished_purges_, [&](const UnfinishedPurge& each) {
    return each.range.first_row == range.first_row && each.range.end_row == range.end_row;
  });
  unfinished_purges_.push_back({range, db_->GetLatestSequenceNumber()});
}

uint64_t Totals::OldestSnapshot() const {
  const std::lock_guard lock(snapshots_->mutex);
  uint64_t oldest = UINT64_MAX;
  for (const TotalsSnapshot* snapshot : snapshots_->held) {
    oldest = std::min(oldest, snapshot->instant->GetSequenceNumber());
  }
  return oldest;
}

void Totals::FinishPurges() {
  const uint64_t oldest = OldestSnapshot();
  std::erase_if(unfinished_purges_, [&](const UnfinishedPurge& purge) {
    if (purge.sequence <= oldest) Purge(purge.range);
    return purge.sequence <= oldest;
  });
}

// If it fails, so does the next commit.
void Totals::Purge(const TotalsBatch::Range& range) {
  const rocksdb::Slice begin(range.first_row);
  const rocksdb::Slice end(range.end_row);
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  db_->CompactRange(options, &begin, &end).PermitUncheckedError();
}

// RocksDB frees deleted rows as later writes push their files down, which a quiet store never does.
void Totals::ReclaimIfShrunk() {
  constexpr uint64_t kWorthwhileBytes = uint64_t{64} << 10;
  constexpr uint64_t kQuickPurgeBytes = uint64_t{256} << 20;  // The fold waits for a purge.
  if (Weight(*state_) * 2 + kWorthwhileBytes > peak_weight_) return;
  peak_weight_ = 0;
  uint64_t bytes = 0;
  db_->GetIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  if (bytes < state_->history.history_bytes() + kQuickPurgeBytes) {
    return PlanPurge({RowOf(0, ""), std::string(kEndOfKeys)});
  }
  // RocksDB follows this in the background, but not for the files that it is already merging.
  rocksdb::experimental::SuggestCompactRange(db_.get(), nullptr, nullptr).PermitUncheckedError();
}

absl::StatusOr<TotalsReader> Totals::Read() const {
  std::shared_lock lock(reopening_);
  HITD_RETURN_IF_ERROR(closed_because_);
  return TotalsReader(std::move(lock), *db_, path_);
}

absl::StatusOr<TotalsReader> Totals::ReadSnapshot() const {
  HITD_ASSIGN_OR_RETURN(TotalsReader reader, Read());
  const auto release = [all = snapshots_, db = db_.get()](const TotalsSnapshot* snapshot) {
    const std::lock_guard lock(all->mutex);
    if (all->held.erase(snapshot) != 0) db->ReleaseSnapshot(snapshot->instant);
    delete snapshot;
  };
  const std::shared_ptr<TotalsSnapshot> snapshot(new TotalsSnapshot{db_->GetSnapshot()}, release);
  {
    const std::lock_guard lock(snapshots_->mutex);
    snapshots_->held.insert(snapshot.get());
  }
  HITD_ASSIGN_OR_RETURN(std::optional<TotalsState> state, ReadState(snapshot->instant));
  snapshot->state = std::move(state).value();
  reader.snapshot_ = snapshot;
  return reader;
}

absl::StatusOr<TotalsReader> Totals::Read(std::shared_ptr<const TotalsSnapshot> snapshot) const {
  HITD_ASSIGN_OR_RETURN(TotalsReader reader, Read());
  reader.snapshot_ = std::move(snapshot);
  if (const std::lock_guard lock(snapshots_->mutex);
      snapshots_->held.contains(reader.snapshot_.get())) {
    return reader;
  }
  return absl::AbortedError("the snapshot was lost when a compaction failed; start again");
}

absl::Status Totals::Get(std::span<const std::string_view> rows, Visit visit) const {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, Read());
  return reader.Get(rows, visit);
}

absl::Status Totals::Scan(std::string_view first_row, Visit visit) const {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, Read());
  return reader.Scan(first_row, kEndOfKeys, visit);
}

absl::Status Totals::Checkpoint(const Path& directory) {
  HITD_RETURN_IF_ERROR(OpenForWriting());
  rocksdb::Checkpoint* created = nullptr;
  rocksdb::Status status = rocksdb::Checkpoint::Create(db_.get(), &created);
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(created);
  if (status.ok()) status = checkpoint->CreateCheckpoint(directory);
  return Translate(status, "write", directory);
}

uint64_t Totals::disk_bytes() const {
  const std::shared_lock lock(reopening_);
  uint64_t bytes = 0;
  if (db_ != nullptr) db_->GetIntProperty(rocksdb::DB::Properties::kLiveSstFilesSize, &bytes);
  return bytes;
}

}  // namespace hitd
