#pragma once

#include <memory>

#include "storage/files/file_system.h"
#include "tests/simulation/disk/fake_disk.h"

namespace hitd::simulation {

// The store's view of the fake disk. A segment's sync takes simulated time, in quick and slow
// spells on either side of the limit for syncing in place.
class FakeFileSystem final : public FileSystem {
 public:
  FakeFileSystem(FakeDisk& disk, Timeline& timeline, Random& random, Journal& journal);

  absl::StatusOr<std::unique_ptr<AppendFile>> Create(const Path& path) override;
  absl::StatusOr<std::unique_ptr<AppendFile>> Reopen(const Path& path, uint64_t offset) override;
  absl::StatusOr<std::unique_ptr<ReadFile>> Open(const Path& path) override;
  absl::Status Remove(const Path& path) override;
  absl::Status MakeDirectory(const Path& path) override;
  absl::StatusOr<std::vector<std::string>> List(const Path& directory) override;
  absl::Status SyncDirectory(const Path& path) override;
  absl::StatusOr<uint64_t> FreeBytes(const Path& path) override;
  rocksdb::Env* rocksdb_env() override { return env_.get(); }

 private:
  class Segment;

  void SpendSyncTime();

  FakeDisk& disk_;
  Timeline& timeline_;
  Random& random_;
  Journal& journal_;
  std::shared_ptr<rocksdb::Env> env_;
  bool slow_spell_ = false;
  bool created_segment_ = false;  // Since a directory was last synced.
};

}  // namespace hitd::simulation
