#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "storage/totals/rows.h"

namespace rocksdb {
class DB;
class Snapshot;
}  // namespace rocksdb

namespace hitd {

// Steps through rows in their order. It must not outlive its reader.
class RowCursor {
 public:
  RowCursor(RowCursor&&) noexcept;
  ~RowCursor();

  void Seek(std::string_view row);
  void Next();
  // Once it is not, ask status().
  bool valid() const { return !row_.empty(); }
  // Both are good until the cursor moves.
  std::string_view row() const { return row_; }
  std::string_view bytes() const { return bytes_; }

  // For a key's row. A malformed one ends the walk.
  Value value();
  // Ends the walk, because the caller cannot make sense of this row.
  void Reject();
  absl::Status status() const;

 private:
  friend class TotalsReader;
  struct Source;

  explicit RowCursor(std::unique_ptr<Source> source);
  void Arrive();

  std::unique_ptr<Source> source_;
  std::string_view row_;
  std::string_view bytes_;
};

// One instant of the totals. It can be read until they are next opened.
struct TotalsSnapshot {
  const rocksdb::Snapshot* instant = nullptr;
  TotalsState state;
};

// Reads the totals, and keeps them from being opened anew for as long as it lives. Any thread may
// call, but the one that made it must end it, and makes one at a time.
class TotalsReader {
 public:
  // The row is borrowed for the call, and so is the value.
  using Visit = absl::FunctionRef<bool(std::string_view row, const Value& value)>;

  // Visits `rows` in order, an absent value for each that is missing, until `visit` says no.
  absl::Status Get(std::span<const std::string_view> rows, Visit visit) const;
  // Visits the keys' rows from `first_row` up to `end_row`, until `visit` says no.
  absl::Status Scan(std::string_view first_row, std::string_view end_row, Visit visit) const;
  // The rows before `end_row`. Seek first.
  RowCursor Rows(std::string_view end_row) const;

  // A row that about halves those with this prefix, if they take at least `min_bytes` on disk.
  std::optional<std::string> FindMiddle(const std::string& prefix_row, uint64_t min_bytes) const;

  // Null unless it reads from one.
  const std::shared_ptr<const TotalsSnapshot>& snapshot() const { return snapshot_; }

 private:
  friend class Totals;

  TotalsReader(std::shared_lock<std::shared_mutex> lock, rocksdb::DB& db, const Path& path)
      : lock_(std::move(lock)), db_(&db), path_(&path) {}

  std::shared_lock<std::shared_mutex> lock_;
  rocksdb::DB* db_;
  const Path* path_;
  std::shared_ptr<const TotalsSnapshot> snapshot_;
};

}  // namespace hitd
