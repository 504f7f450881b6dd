#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "storage/files/data_folder.h"
#include "storage/files/descriptor.h"

namespace hitd {

// A folder in which the daemon links its totals for a tool to read. It lasts while some process
// holds it with one of these, so a holder that is killed needs no cleaning up after.
class Checkpoint {
 public:
  // Each keeps disk space from being freed.
  static constexpr size_t kMaxHeld = 8;

  // Create() and Sweep() are for the holder of the DataLock, on one thread at a time.

  // Makes an empty one. ResourceExhausted if too many are held.
  static absl::StatusOr<Checkpoint> Create(const DataFolder& store);
  // Removes those that nobody holds. What it cannot remove waits for the next time.
  static void Sweep(const DataFolder& store);

  // Joins the holders of one that exists.
  static absl::StatusOr<Checkpoint> Hold(const DataFolder& store, const std::string& name);

  std::string name() const { return folder_.root().filename(); }
  // It has totals and no log.
  const DataFolder& folder() const { return folder_; }

  // Frees the space now, rather than at the next Sweep().
  void Remove() const;

 private:
  Checkpoint(DataFolder folder, Descriptor lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}

  DataFolder folder_;
  Descriptor lock_;
};

}  // namespace hitd
