#include "storage/totals/totals.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <rocksdb/db.h>
#include <rocksdb/experimental.h>
#include <rocksdb/snapshot.h>
#include <rocksdb/utilities/checkpoint.h>

#include "storage/encoding/value_coding.h"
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

TotalsBatch::TotalsBatch(size_t expected_bytes)
    : batch_(std::make_unique<rocksdb::WriteBatch>(expected_bytes)) {}
TotalsBatch::TotalsBatch(TotalsBatch&&) noexcept = default;
TotalsBatch::~TotalsBatch() = default;

void TotalsBatch::Set(Space space, std::string_view name, const Value& value) {
  const size_t needed = 1 + name.size() + value.bytes.size() + kMaxValueOverheadBytes;
  if (scratch_.size() < needed) scratch_.resize(needed);
  char* row_end = PutBytes(PutFixed(scratch_.data(), space), name);
  const rocksdb::Slice row(scratch_.data(), row_end - scratch_.data());
  const rocksdb::Slice bytes(row_end, PutValue(row_end, value) - row_end);
  // A batch without a size limit refuses only what is over 4 GiB.
  (value.exists() ? batch_->Put(row, bytes) : batch_->Delete(row)).PermitUncheckedError();
}

void TotalsBatch::Clear(Space space) {
  cleared_.push_back(space);
  batch_->DeleteRange(RowOf(space, ""), RowAfterPrefix(RowOf(space, ""))).PermitUncheckedError();
}

Totals::Totals(const DataFolder& folder, size_t cache_bytes)
    : path_(folder.totals_dir()),
      env_(MakeOrderedEnv(folder.files().rocksdb_env())),
      options_(std::make_unique<rocksdb::Options>(MakeRocksDbOptions(env_.get(), cache_bytes))),
      closed_because_(absl::FailedPreconditionError("the totals are not open")) {}

Totals::~Totals() = default;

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
  db_.reset();
  HITD_RETURN_IF_ERROR(Translate(rocksdb::DestroyDB(path_, *options_), "clear", path_));
  return Open(true, true);
}

absl::Status Totals::Open(bool writable, bool create) {
  db_.reset();
  options_->create_if_missing = create;
  closed_because_ = Translate(OpenDatabase(*options_, path_, writable, db_), "open", path_);
  if (closed_because_.ok()) {
    const auto state = ReadState({});
    closed_because_ = state.status();
    state_ = state.value_or(std::nullopt);
  }
  if (!closed_because_.ok()) db_.reset();
  writable_ = writable && db_ != nullptr;
  return closed_because_;
}

absl::StatusOr<std::optional<TotalsState>> Totals::ReadState(
    const rocksdb::ReadOptions& options) const {
  std::string bytes;
  const rocksdb::Status status = db_->Get(options, kStateRow, &bytes);
  if (status.IsNotFound()) return std::nullopt;
  HITD_RETURN_IF_ERROR(Translate(status, "read", path_));
  return TotalsState::Decode(bytes, path_);
}

// hitd's log is the only write-ahead log. The rows and the state enter one memtable of one column
// family, which becomes one file in one step, so neither can reach the disk without the other.
absl::Status Totals::Commit(TotalsBatch batch, const TotalsState& state) {
  if (!writable_) return absl::FailedPreconditionError("the totals are not open for writing");
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  rocksdb::Status status = batch.batch_->Put(kStateRow, state.Encode());
  if (status.ok()) status = db_->Write(options, batch.batch_.get());
  batch.batch_.reset();
  if (status.ok()) status = db_->Flush({});
  writable_ = status.ok();
  HITD_RETURN_IF_ERROR(Translate(status, "write", path_));
  if (state_) peak_weight_ = std::max(peak_weight_, Weight(*state_));
  state_ = state;
  for (const Space space : batch.cleared_) Purge(space);
  ReclaimIfShrunk();
  return absl::OkStatus();
}

// Until this is done, the rows of a flushed space still take their room, and a repair that reads
// the files one by one would bring them back. If it fails, so does the next commit.
void Totals::Purge(Space space) {
  const std::string first = RowOf(space, "");
  const std::string after = RowAfterPrefix(first);
  const rocksdb::Slice begin(first);
  const rocksdb::Slice end(after);
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  db_->CompactRange(options, &begin, &end).PermitUncheckedError();
}

// RocksDB frees deleted rows as later writes push their files down, which a quiet store never does.
void Totals::ReclaimIfShrunk() {
  constexpr uint64_t kWorthwhileBytes = uint64_t{64} << 10;
  if (Weight(*state_) * 2 + kWorthwhileBytes > peak_weight_) return;
  peak_weight_ = 0;
  // Only a suggestion, which RocksDB follows in the background.
  rocksdb::experimental::SuggestCompactRange(db_.get(), nullptr, nullptr).PermitUncheckedError();
}

absl::Status Totals::VisitRow(std::string_view row, std::string_view bytes, Visit visit,
                              bool& more) const {
  Decoder in(bytes);
  const Value value = GetValue(in);
  if (!in.ok() || row.empty() || static_cast<Space>(row[0]) >= kSpaceCount) {
    return absl::DataLossError(fmt::format("{} is damaged: a row is malformed", path_.string()));
  }
  more = visit(row, value);
  return absl::OkStatus();
}

absl::Status Totals::Get(std::span<const std::string_view> rows, Visit visit) const {
  const std::shared_lock lock(reopening_);
  HITD_RETURN_IF_ERROR(closed_because_);
  const std::vector<rocksdb::Slice> slices(rows.begin(), rows.end());
  std::vector<rocksdb::PinnableSlice> values(rows.size());
  std::vector<rocksdb::Status> statuses(rows.size());
  db_->MultiGet({}, db_->DefaultColumnFamily(), rows.size(), slices.data(), values.data(),
                statuses.data());
  bool more = true;
  for (size_t i = 0; i < rows.size() && more; ++i) {
    if (statuses[i].IsNotFound()) {
      more = visit(rows[i], {});
    } else {
      HITD_RETURN_IF_ERROR(Translate(statuses[i], "read", path_));
      HITD_RETURN_IF_ERROR(VisitRow(rows[i], values[i].ToStringView(), visit, more));
    }
  }
  return absl::OkStatus();
}

absl::Status Totals::Scan(std::string_view first_row, Visit visit) const {
  const std::shared_lock lock(reopening_);
  HITD_RETURN_IF_ERROR(closed_because_);
  return Iterate({}, first_row, kStateRow, visit);
}

absl::Status Totals::Scan(std::string_view first_row, std::string_view end_row,
                          absl::FunctionRef<absl::Status(const TotalsState&)> begin,
                          Visit visit) const {
  const std::shared_lock lock(reopening_);
  HITD_RETURN_IF_ERROR(closed_because_);
  rocksdb::ManagedSnapshot snapshot(db_.get());
  rocksdb::ReadOptions options;
  options.snapshot = snapshot.snapshot();
  HITD_ASSIGN_OR_RETURN(const std::optional<TotalsState> state, ReadState(options));
  HITD_RETURN_IF_ERROR(begin(state.value()));
  return Iterate(options, first_row, end_row, visit);
}

absl::Status Totals::Iterate(rocksdb::ReadOptions options, std::string_view first_row,
                             std::string_view end_row, Visit visit) const {
  const rocksdb::Slice end(end_row);
  options.fill_cache = false;
  options.iterate_upper_bound = &end;
  const std::unique_ptr<rocksdb::Iterator> it(db_->NewIterator(options));
  bool more = true;
  for (it->Seek(first_row); more && it->Valid(); it->Next()) {
    HITD_RETURN_IF_ERROR(
        VisitRow(it->key().ToStringView(), it->value().ToStringView(), visit, more));
  }
  return Translate(it->status(), "read", path_);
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
