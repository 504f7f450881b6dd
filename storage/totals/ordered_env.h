#pragma once

#include <memory>

namespace rocksdb {
class Env;
}

namespace hitd {

// `base`, except that a rename first syncs its directory. RocksDB points CURRENT at a new MANIFEST
// before the MANIFEST's own name is on disk, and a power cut may keep the one and undo the other.
std::unique_ptr<rocksdb::Env> MakeOrderedEnv(rocksdb::Env* base);

}  // namespace hitd
