#pragma once

#include <cstddef>

#include <rocksdb/options.h>

#include "storage/clock.h"

namespace hitd {

// `clock` must outlive the database.
rocksdb::Options MakeRocksDbOptions(rocksdb::Env* env, const Clock& clock, size_t cache_bytes);

}  // namespace hitd
