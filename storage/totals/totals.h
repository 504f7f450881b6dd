#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/files/data_folder.h"
#include "storage/totals/totals_batch.h"
#include "storage/totals/totals_reader.h"

namespace rocksdb {
class DB;
struct Options;
}  // namespace rocksdb

namespace hitd {

// The folded values, in RocksDB. Any thread may read; one at a time may call the rest. Damage is
// reported as DataLoss.
class Totals {
 public:
  static constexpr int kMaxOpenFiles = 128;

  using Visit = TotalsReader::Visit;

  // Opens nothing yet.
  Totals(const DataFolder& folder, size_t cache_bytes);
  ~Totals();

  // Changes nothing on disk.
  absl::Status OpenForReading();
  // Does nothing if it is open for writing. If it fails, reads still work where they can.
  absl::Status OpenForWriting();
  // Makes an empty database, in place of what an interrupted attempt left.
  absl::Status Create();

  // As of the last open or commit. None in a database that has had no commit.
  const std::optional<TotalsState>& state() const { return state_; }

  // Returns once the rows and the state are on disk, all or none. After a failure the outcome is
  // unknown until OpenForWriting() has read the state again. It leaves the batch empty.
  absl::Status Commit(TotalsBatch& batch, const TotalsState& state);

  absl::StatusOr<TotalsReader> Read() const;
  // From a new snapshot.
  absl::StatusOr<TotalsReader> ReadSnapshot() const;
  // From an earlier reader's. Aborted if the totals have been opened anew since.
  absl::StatusOr<TotalsReader> Read(std::shared_ptr<const TotalsSnapshot> snapshot) const;

  // A reader's, for one call.
  absl::Status Get(std::span<const std::string_view> rows, Visit visit) const;
  absl::Status Scan(std::string_view first_row, Visit visit) const;

  // Links a consistent copy of the database into `directory`, which must not exist.
  absl::Status Checkpoint(const Path& directory);

  // Frees the deleted rows that snapshots kept at their commit, where those have since gone.
  void FinishPurges();
  bool has_unfinished_purges() const { return !unfinished_purges_.empty(); }

  uint64_t disk_bytes() const;

 private:
  // Those that `db_` still holds. Each snapshot shares this, and so may outlive the totals.
  struct Snapshots {
    std::mutex mutex;
    std::set<const TotalsSnapshot*> held;
  };

  struct UnfinishedPurge {
    TotalsBatch::Range range;
    uint64_t sequence;  // RocksDB's, of the deletion.
  };

  void PlanPurge(const TotalsBatch::Range& range);
  uint64_t OldestSnapshot() const;
  absl::Status Open(bool writable, bool create);
  void Close();
  absl::StatusOr<std::optional<TotalsState>> ReadState(const rocksdb::Snapshot* instant) const;
  void Purge(const TotalsBatch::Range& range);
  void ReclaimIfShrunk();

  Path path_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::Options> options_;
  mutable std::shared_mutex reopening_;
  std::unique_ptr<rocksdb::DB> db_;
  const std::shared_ptr<Snapshots> snapshots_ = std::make_shared<Snapshots>();
  absl::Status closed_because_;
  bool writable_ = false;
  std::optional<TotalsState> state_;
  std::vector<UnfinishedPurge> unfinished_purges_;
  uint64_t peak_weight_ = 0;  // Since space was last reclaimed.
};

}  // namespace hitd
