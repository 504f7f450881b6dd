#pragma once

// What RocksDB can tell about its table files (*.sst) when the database does not open.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/files/data_folder.h"
#include "storage/totals/rows.h"

namespace hitd {

struct TableFile {
  Path path;
  uint64_t number = 0;
  std::optional<uint64_t> size_bytes;  // None if it is missing.
  bool listed = false;                 // By the manifest, which also gives the two rows.
  std::string first_row;
  std::string last_row{kEndOfRows};
};

struct TableFiles {
  bool has_manifest = false;
  // Those that the manifest lists and those that are there, by rising number.
  std::vector<TableFile> files;
};

// Changes nothing on disk.
absl::StatusOr<TableFiles> ListTableFiles(const DataFolder& folder);

// Checks every block: rows, index and filter. DataLoss tells of the first that is damaged.
absl::Status CheckTableFile(const DataFolder& folder, const Path& path);

// Where the blocks of rows end, unless damage hides it.
std::optional<uint64_t> EndOfRows(const DataFolder& folder, const Path& path);

}  // namespace hitd
