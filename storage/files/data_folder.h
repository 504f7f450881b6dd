#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "storage/files/file_system.h"

namespace hitd {

// Where things are in a data folder.
class DataFolder {
 public:
  DataFolder(FileSystem& files, Path root) : files_(&files), root_(std::move(root)) {}

  FileSystem& files() const { return *files_; }
  const Path& root() const { return root_; }
  Path log_dir() const { return root_ / "log"; }
  Path totals_dir() const { return root_ / "totals"; }
  Path checkpoints_dir() const { return root_ / "checkpoints"; }
  // While either exists, hit-admin has not finished and the folder is no store.
  Path unfinished_backup() const { return root_ / "unfinished-backup"; }
  Path unfinished_repair() const { return root_ / "unfinished-repair"; }
  Path SegmentPath(uint64_t number) const;

  // In rising order; none if there is no log folder.
  absl::StatusOr<std::vector<uint64_t>> ListSegments() const;
  absl::Status RemoveSegmentsBelow(uint64_t number) const;

  // Whether RocksDB has written any row here, or begun to.
  absl::StatusOr<bool> HasTotalsFiles() const;
  // Refuses a folder that an interrupted backup or repair left.
  absl::Status CheckFinished() const;
  // Whether any part of a store is here, whole or not.
  absl::StatusOr<bool> HoldsData() const;

 private:
  absl::StatusOr<std::vector<std::string>> ListIfPresent(const Path& directory) const;

  FileSystem* files_;
  Path root_;
};

}  // namespace hitd
