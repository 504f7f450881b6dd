#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "storage/files/data_folder.h"
#include "storage/totals/rows.h"
#include "storage/value.h"

namespace rocksdb {
class DB;
class WriteBatch;
struct Options;
struct ReadOptions;
}  // namespace rocksdb

namespace hitd {

// Rows to write together. In the order of their keys they are written several times faster.
class TotalsBatch {
 public:
  explicit TotalsBatch(size_t expected_bytes = 0);
  TotalsBatch(TotalsBatch&&) noexcept;
  ~TotalsBatch();

  // An absent value deletes the row.
  void Set(Space space, std::string_view name, const Value& value);
  // Deletes the rows that the space has so far.
  void Clear(Space space);

 private:
  friend class Totals;

  std::unique_ptr<rocksdb::WriteBatch> batch_;
  std::string scratch_;
  std::vector<Space> cleared_;
};

// The folded values, in RocksDB. Any thread may read; one at a time may call the rest. Damage is
// reported as DataLoss.
class Totals {
 public:
  static constexpr int kMaxOpenFiles = 128;

  // The row is borrowed for the call, and so is the value.
  using Visit = absl::FunctionRef<bool(std::string_view row, const Value& value)>;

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
  // unknown until OpenForWriting() has read the state again.
  absl::Status Commit(TotalsBatch batch, const TotalsState& state);

  // Visits `rows` in order, an absent value for each that is missing, until `visit` says no.
  absl::Status Get(std::span<const std::string_view> rows, Visit visit) const;
  // Visits the keys' rows from `first_row` on, until `visit` says no.
  absl::Status Scan(std::string_view first_row, Visit visit) const;
  // The same up to `end_row`, from a snapshot whose state `begin` is told first.
  absl::Status Scan(std::string_view first_row, std::string_view end_row,
                    absl::FunctionRef<absl::Status(const TotalsState&)> begin, Visit visit) const;

  // Links a consistent copy of the database into `directory`, which must not exist.
  absl::Status Checkpoint(const Path& directory);

  uint64_t disk_bytes() const;

 private:
  absl::Status Open(bool writable, bool create);
  absl::StatusOr<std::optional<TotalsState>> ReadState(const rocksdb::ReadOptions& options) const;
  absl::Status Iterate(rocksdb::ReadOptions options, std::string_view first_row,
                       std::string_view end_row, Visit visit) const;
  void Purge(Space space);
  void ReclaimIfShrunk();
  absl::Status VisitRow(std::string_view row, std::string_view bytes, Visit visit,
                        bool& more) const;

  Path path_;
  std::unique_ptr<rocksdb::Env> env_;
  std::unique_ptr<rocksdb::Options> options_;
  mutable std::shared_mutex reopening_;
  std::unique_ptr<rocksdb::DB> db_;
  absl::Status closed_because_;
  bool writable_ = false;
  std::optional<TotalsState> state_;
  uint64_t peak_weight_ = 0;  // Since space was last reclaimed.
};

}  // namespace hitd
