#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/simulation/random.h"

namespace hitd::simulation {

using NodeId = uint32_t;

// A file as the kernel's cache shows it, and as the disk holds it.
class FileImage {
 public:
  explicit FileImage(size_t sector_bytes) : sector_bytes_(sector_bytes) {}

  const std::string& bytes() const { return cached_; }

  void Write(size_t offset, std::string_view bytes);
  void Sync();
  void FailSync(Random& random);
  void CutPower(Random& random);

  uint64_t allocated_bytes = 0;

 private:
  // The whole sectors that one write touched, as they were just after it.
  struct DirtyRun {
    size_t offset;
    std::string bytes;
  };

  void WriteBackSome(Random& random);

  size_t sector_bytes_;
  std::string cached_;
  std::string durable_;
  size_t synced_size_ = 0;
  std::vector<DirtyRun> dirty_;
};

// The same for a directory.
class DirectoryImage {
 public:
  using Entries = std::map<std::string, NodeId, std::less<>>;

  // Either name may be empty. With both, it is a rename.
  struct Change {
    std::string removed;
    std::string added;
    NodeId node = 0;
  };

  const Entries& entries() const { return cached_; }
  bool MayHold(NodeId node) const;  // Now, or after a power cut.

  void Apply(Change change);
  void Sync();
  void FailSync() { dirty_ = false; }
  void CutPower(Random& random);

 private:
  Entries cached_;
  Entries durable_;
  std::vector<Change> unsynced_;
  bool dirty_ = false;
};

// Everything on one disk. A copy shares nothing with the original.
struct DiskImage {
  static constexpr NodeId kRoot = 0;

  // `path` is absolute.
  std::optional<NodeId> Find(std::string_view path) const;

  // Forgets the files that no name can lead to. None may be open.
  void DropOrphans();
  void CutPower(Random& random);

  std::map<NodeId, FileImage> files;
  std::map<NodeId, DirectoryImage> directories{{kRoot, {}}};
  NodeId last_node = kRoot;
};

}  // namespace hitd::simulation
