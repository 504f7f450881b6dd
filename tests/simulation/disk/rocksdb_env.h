#pragma once

#include <memory>

#include "tests/simulation/disk/fake_disk.h"

namespace rocksdb {
class Env;
}

namespace hitd::simulation {

// Puts RocksDB on the fake disk, and its flushes and compactions on the calling thread. Each runs
// whole: as an event on the timeline, or sooner if RocksDB waits for it. A thread may have one of
// these at a time.
std::shared_ptr<rocksdb::Env> MakeRocksDbEnv(FakeDisk& disk, Timeline& timeline, Random& random,
                                             Journal& journal);

}  // namespace hitd::simulation
