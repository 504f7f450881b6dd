#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/files/read_window.h"
#include "storage/maintenance/table_files.h"

namespace hitd {

// What a table file no longer has. The two rows bound the loss, and may themselves be safe.
struct LostRows {
  Path file;
  std::optional<uint64_t> offset;  // None if the whole file is missing.
  std::string from_row;            // Empty for the very first.
  std::string to_row;
};
using OnLostRows = std::function<void(const LostRows&)>;

// Reads the rows of a table file from its intact blocks, and needs neither its index nor its end.
//
// RocksDB's own ways lose too much. SstFileReader opens no truncated file, and in release 7 hides
// deletions and sequence numbers, so files cannot be merged by it. RepairDB gives up on a file at
// its first bad block, and puts whole files in an order that does not hold for each of their rows.
class TableReader {
 public:
  struct Version {
    std::string row;
    uint64_t sequence = 0;                  // RocksDB's. Of a row's versions the highest is newest.
    std::optional<std::string_view> bytes;  // None for a deletion.
  };

  // What a flush has deleted. The rows stay in the files until RocksDB next merges those.
  struct DeletedRange {
    // RocksDB zeroes the sequences of its oldest rows. In a later file, those came after the flush.
    bool Covers(const Version& version, const TableFile& file) const {
      return first_row <= version.row && version.row < end_row && version.sequence < sequence &&
             (version.sequence != 0 || file.number <= file_number);
    }

    std::string first_row;
    std::string end_row;
    uint64_t sequence = 0;
    uint64_t file_number = 0;
  };

  static absl::StatusOr<std::vector<DeletedRange>> ReadDeletedRanges(const DataFolder& folder,
                                                                     const TableFile& file);

  // `file` must outlive the reader.
  static absl::StatusOr<TableReader> Open(const DataFolder& folder, const TableFile& file);

  // Moves to the next version, in the order of the rows. False at the end.
  absl::StatusOr<bool> Next(const OnLostRows& on_lost);
  // Good until the next move.
  const Version& current() const { return versions_[current_]; }
  uint64_t offset() const { return offset_; }

 private:
  TableReader(const TableFile& file, ReadWindow window, std::optional<uint64_t> end_of_rows)
      : file_(&file), window_(std::move(window)), end_of_rows_(end_of_rows) {}

  // What the entries take if a block starts at `offset`; 0 if none can.
  absl::StatusOr<uint64_t> MeasureEntries(uint64_t offset, size_t& entry_count);
  // Fills `versions_`, and returns the block's whole size; 0 if no intact one starts there.
  absl::StatusOr<uint64_t> ReadBlock(uint64_t offset);
  bool DecodeBlock(std::string_view block, size_t entry_count);

  const TableFile* file_;
  ReadWindow window_;
  std::optional<uint64_t> end_of_rows_;
  uint64_t offset_ = 0;  // Of the next block.
  std::string last_row_;
  std::vector<Version> versions_;
  size_t current_ = 0;
  bool reads_ranges_ = false;
};

}  // namespace hitd
