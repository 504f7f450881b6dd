#pragma once

#include <memory>
#include <string_view>

#include <rocksdb/db.h>

#include "storage/files/file_system.h"

namespace hitd {

// Damage becomes DataLoss, and anything else "cannot <action> <path>".
absl::Status Translate(const rocksdb::Status& status, std::string_view action, const Path& path);

// The same call for every release of RocksDB.
rocksdb::Status OpenDatabase(const rocksdb::Options& options, const Path& path, bool writable,
                             std::unique_ptr<rocksdb::DB>& db);

}  // namespace hitd
