#include "storage/totals/totals_reader.h"

#include <utility>
#include <vector>

#include <fmt/format.h>
#include <rocksdb/db.h>

#include "storage/encoding/value_coding.h"
#include "storage/status_macros.h"
#include "storage/totals/rocksdb_calls.h"

namespace hitd {
namespace {

absl::Status MalformedRow(const Path& path) {
  return absl::DataLossError(fmt::format("{} is damaged: a row is malformed", path.string()));
}

bool Decode(std::string_view row, std::string_view bytes, Value& value) {
  Decoder in(bytes);
  value = GetValue(in);
  return in.ok() && static_cast<Space>(row[0]) < kSpaceCount;
}

}  // namespace

struct RowCursor::Source {
  const Path& path;
  std::string end_row;
  rocksdb::Slice end = end_row;  // The iterator points at it.
  std::unique_ptr<rocksdb::Iterator> iterator;
  bool rejected = false;
};

RowCursor::RowCursor(std::unique_ptr<Source> source) : source_(std::move(source)) {}
RowCursor::RowCursor(RowCursor&&) noexcept = default;
RowCursor::~RowCursor() = default;

void RowCursor::Seek(std::string_view row) {
  if (!status().ok()) return;  // A seek would forget the error.
  source_->iterator->Seek(row);
  Arrive();
}

void RowCursor::Next() {
  if (!valid()) return;
  source_->iterator->Next();
  Arrive();
}

void RowCursor::Arrive() {
  const rocksdb::Iterator& iterator = *source_->iterator;
  row_ = {};
  if (!iterator.Valid()) return;
  row_ = iterator.key().ToStringView();
  bytes_ = iterator.value().ToStringView();
  if (row_.empty()) Reject();
}

Value RowCursor::value() {
  Value value;
  if (Decode(row_, bytes_, value)) return value;
  Reject();
  return {};
}

void RowCursor::Reject() {
  source_->rejected = true;
  row_ = {};
}

absl::Status RowCursor::status() const {
  if (source_->rejected) return MalformedRow(source_->path);
  return Translate(source_->iterator->status(), "read", source_->path);
}

absl::Status TotalsReader::Get(std::span<const std::string_view> rows, Visit visit) const {
  const std::vector<rocksdb::Slice> slices(rows.begin(), rows.end());
  std::vector<rocksdb::PinnableSlice> values(rows.size());
  std::vector<rocksdb::Status> statuses(rows.size());
  rocksdb::ReadOptions options;
  if (snapshot_ != nullptr) options.snapshot = snapshot_->instant;
  db_->MultiGet(options, db_->DefaultColumnFamily(), rows.size(), slices.data(), values.data(),
                statuses.data());
  for (size_t i = 0; i < rows.size(); ++i) {
    Value value;
    if (!statuses[i].IsNotFound()) {
      HITD_RETURN_IF_ERROR(Translate(statuses[i], "read", *path_));
      if (!Decode(rows[i], values[i].ToStringView(), value)) return MalformedRow(*path_);
    }
    if (!visit(rows[i], value)) break;
  }
  return absl::OkStatus();
}

absl::Status TotalsReader::Scan(std::string_view first_row, std::string_view end_row,
                                Visit visit) const {
  RowCursor rows = Rows(end_row);
  for (rows.Seek(first_row); rows.valid(); rows.Next()) {
    const Value value = rows.value();
    if (!rows.valid() || !visit(rows.row(), value)) break;
  }
  return rows.status();
}

std::optional<std::string> TotalsReader::FindMiddle(const std::string& prefix_row,
                                                    uint64_t min_bytes) const {
  constexpr size_t kMaxAddedBytes = 128;
  const auto bytes_before = [&](const std::string& row) {
    const rocksdb::Range range(prefix_row, row);
    uint64_t bytes = 0;  // Which is what a failure leaves.
    db_->GetApproximateSizes(&range, 1, &bytes).PermitUncheckedError();
    return bytes;
  };
  const uint64_t total_bytes = bytes_before(RowAfterPrefix(prefix_row));
  if (total_bytes < min_bytes) return std::nullopt;
  // Bit by bit, the last row that has at most half before it.
  std::string row = prefix_row;
  while (row.size() < prefix_row.size() + kMaxAddedBytes &&
         bytes_before(row) < total_bytes / 25 * 12) {
    row.push_back('\0');
    for (unsigned bit = 0x80; bit != 0; bit >>= 1) {
      const char without = std::exchange(row.back(), static_cast<char>(row.back() | bit));
      if (bytes_before(row) > total_bytes / 2) row.back() = without;
    }
  }
  return row;
}

RowCursor TotalsReader::Rows(std::string_view end_row) const {
  std::unique_ptr<RowCursor::Source> source(new RowCursor::Source{*path_, std::string(end_row)});
  rocksdb::ReadOptions options;
  if (snapshot_ != nullptr) options.snapshot = snapshot_->instant;
  options.fill_cache = false;
  options.iterate_upper_bound = &source->end;
  source->iterator.reset(db_->NewIterator(options));
  return RowCursor(std::move(source));
}

}  // namespace hitd
