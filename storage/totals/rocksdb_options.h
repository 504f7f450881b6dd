#pragma once

#include <cstddef>

#include <rocksdb/options.h>

namespace hitd {

rocksdb::Options MakeRocksDbOptions(rocksdb::Env* env, size_t cache_bytes);

}  // namespace hitd
