#pragma once

#include <cstddef>

#include <rocksdb/options.h>

namespace hitd {

inline constexpr size_t kTableBlockBytes = 2048;

rocksdb::Options MakeRocksDbOptions(rocksdb::Env* env, size_t cache_bytes);

}  // namespace hitd
