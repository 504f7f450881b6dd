// A table file starts with its blocks of rows, back to back. As rocksdb_options.cc has them:
//
//   block = entry+ index count:u32 0x00 checksum:u32       (the low half of XXH3)
//   entry = shared:varint unshared:varint value_size:varint key_suffix value
//   key   = row tag:u64                                    (sequence << 8 | type)
//
// A block's index starts with four zero bytes and takes a few more for each entry. `count` is at
// most the number of entries, below four bits of flags.

#include "storage/maintenance/table_reader.h"

#include <algorithm>
#include <array>

#include <xxhash.h>

#include "storage/encoding/value_coding.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

constexpr size_t kWordBytes = sizeof(uint32_t);
constexpr size_t kTrailerBytes = 1 + kWordBytes;
constexpr size_t kTagBytes = sizeof(uint64_t);
constexpr size_t kMaxKeyBytes = kBlockRowHeadBytes + kMaxNameBytes + kTagBytes;
// Holds the three numbers of any entry, and is what follows the last in the smallest block.
constexpr size_t kEntryHeadBytes = 13;
// Far more than a block holds before its last entry.
constexpr size_t kMaxLeadBytes = size_t{64} << 10;
constexpr size_t kMaxIndexBytesPerEntry = 16;
constexpr uint32_t kCountMask = 0x0fffffff;
constexpr uint8_t kDeletion = 0;
constexpr uint8_t kPut = 1;
constexpr uint8_t kRangeDeletion = 15;

struct EntryHead {
  explicit EntryHead(Decoder& in)
      : shared(in.Varint()), unshared(in.Varint()), value_size(in.Varint()) {}

  uint64_t shared;
  uint64_t unshared;
  uint64_t value_size;
};

size_t VarintBytes(uint64_t number) {
  std::array<char, kMaxVarintBytes> bytes{};
  return PutVarint(bytes.data(), number) - bytes.data();
}

bool IsSound(const TableReader::Version& version) {
  if (version.row == kStateRow || version.row == kSpareStateRow) return version.bytes.has_value();
  if (IsBlockRow(version.row)) return true;
  if (static_cast<Space>(version.row[0]) >= kSpaceCount) return false;
  if (!version.bytes) return true;
  Decoder in(*version.bytes);
  return GetValue(in).exists() && in.ok();
}

}  // namespace

absl::StatusOr<TableReader> TableReader::Open(const DataFolder& folder, const TableFile& file) {
  HITD_ASSIGN_OR_RETURN(auto opened, folder.files().Open(file.path));
  return TableReader(file, ReadWindow(std::move(opened)), EndOfRows(folder, file.path));
}

absl::StatusOr<bool> TableReader::Next(const OnLostRows& on_lost) {
  if (++current_ < versions_.size()) return true;
  current_ = 0;
  const auto lose_up_to = [&](const std::string& row) {
    on_lost({file_->path, offset_, std::max(last_row_, file_->first_row), row});
  };
  const uint64_t end = end_of_rows_.value_or(window_.size_bytes());
  for (uint64_t offset = offset_; offset < end && last_row_ != file_->last_row; ++offset) {
    HITD_ASSIGN_OR_RETURN(const uint64_t size_bytes, ReadBlock(offset));
    if (size_bytes == 0) continue;
    if (offset != offset_) lose_up_to(versions_.front().row);
    offset_ = offset + size_bytes;
    last_row_ = versions_.back().row;
    return true;
  }
  if (offset_ != end_of_rows_ && last_row_ != file_->last_row) lose_up_to(file_->last_row);
  versions_.clear();
  return false;
}

// Their block is laid out like one of rows. Only the file's properties and its footer come after
// it.
absl::StatusOr<std::vector<TableReader::DeletedRange>> TableReader::ReadDeletedRanges(
    const DataFolder& folder, const TableFile& file) {
  constexpr uint64_t kSearchedBytes = uint64_t{16} << 10;
  HITD_ASSIGN_OR_RETURN(TableReader reader, Open(folder, file));
  reader.reads_ranges_ = true;
  std::vector<DeletedRange> ranges;
  const uint64_t end = reader.window_.size_bytes();
  // Not among the rows, where a client's value could pass for it.
  uint64_t offset =
      std::max(reader.end_of_rows_.value_or(end), end - std::min(end, kSearchedBytes));
  for (; offset < end && ranges.empty(); ++offset) {
    HITD_ASSIGN_OR_RETURN(const uint64_t size_bytes, reader.ReadBlock(offset));
    if (size_bytes == 0) continue;
    for (const Version& version : reader.versions_) {
      // A range holds only within its file's own bounds.
      ranges.push_back({std::max(version.row, file.first_row),
                        std::min(std::string(*version.bytes), file.last_row + '\0'),
                        version.sequence, file.number});
    }
  }
  return ranges;
}

absl::StatusOr<uint64_t> TableReader::MeasureEntries(uint64_t offset, size_t& entry_count) {
  uint64_t size_bytes = 0;
  uint64_t key_size = 0;
  for (entry_count = 0;; ++entry_count) {
    HITD_ASSIGN_OR_RETURN(const auto bytes, window_.BytesAt(offset + size_bytes, kEntryHeadBytes));
    Decoder in(bytes);
    const EntryHead head(in);
    if (!in.ok()) return 0;
    if (head.unshared == 0) return size_bytes;  // The index.
    if (size_bytes > kMaxLeadBytes || head.shared > key_size || head.unshared > kMaxKeyBytes ||
        head.value_size > window_.size_bytes()) {
      return 0;
    }
    key_size = head.shared + head.unshared;
    if (key_size <= kTagBytes || key_size > kMaxKeyBytes) return 0;
    size_bytes += VarintBytes(head.shared) + VarintBytes(head.unshared) +
                  VarintBytes(head.value_size) + head.unshared + head.value_size;
  }
}

absl::StatusOr<uint64_t> TableReader::ReadBlock(uint64_t offset) {
  size_t entry_count = 0;
  HITD_ASSIGN_OR_RETURN(const uint64_t entry_bytes, MeasureEntries(offset, entry_count));
  // The index has no length of its own, so the checksum has to tell where it ends.
  for (size_t index_bytes = kWordBytes; index_bytes <= entry_count * kMaxIndexBytesPerEntry;
       ++index_bytes) {
    const uint64_t size_bytes = entry_bytes + index_bytes + kWordBytes;
    HITD_ASSIGN_OR_RETURN(const auto end, window_.BytesAt(offset + size_bytes - kWordBytes,
                                                          kWordBytes + kTrailerBytes));
    Decoder in(end);
    const uint32_t count = in.Fixed<uint32_t>() & kCountMask;
    if (count == 0 || count > entry_count || in.Fixed<uint8_t>() != 0) continue;
    const auto checksum = in.Fixed<uint32_t>();
    HITD_ASSIGN_OR_RETURN(const std::string_view block, window_.BytesAt(offset, size_bytes));
    if (checksum != static_cast<uint32_t>(XXH3_64bits(block.data(), block.size()))) continue;
    return DecodeBlock(block, entry_count) ? size_bytes + kTrailerBytes : 0;
  }
  return 0;
}

// The blocks that describe the file are laid out alike, and are told apart by their rows.
bool TableReader::DecodeBlock(std::string_view block, size_t entry_count) {
  versions_.resize(entry_count);
  Decoder in(block);
  std::string key;
  const std::string* previous_row = &last_row_;
  for (Version& version : versions_) {
    const EntryHead head(in);
    key.resize(head.shared);
    key += in.Bytes(head.unshared);
    const std::string_view value = in.Bytes(head.value_size);
    if (!in.ok() || key.size() <= kTagBytes) return false;
    const auto tag = GetFixed<uint64_t>(key.data() + key.size() - kTagBytes);
    const auto type = static_cast<uint8_t>(tag);
    version.row.assign(key, 0, key.size() - kTagBytes);
    version.sequence = tag >> 8;
    version.bytes = type == kDeletion ? std::nullopt : std::optional(value);
    const bool fits = reads_ranges_ ? type == kRangeDeletion : type <= kPut && IsSound(version);
    if (!fits || version.row < *previous_row) return false;
    previous_row = &version.row;
  }
  return true;
}

}  // namespace hitd
