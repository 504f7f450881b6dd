#pragma once

#include <memory>

#include "tests/simulation/disk/fake_disk.h"

namespace rocksdb {
class FileSystem;
}

namespace hitd::simulation {

// RocksDB's view of the fake disk. It reads `sync_undone_by` at each sync.
std::shared_ptr<rocksdb::FileSystem> MakeRocksDbFileSystem(FakeDisk& disk,
                                                           const Sabotage& sync_undone_by);

}  // namespace hitd::simulation
