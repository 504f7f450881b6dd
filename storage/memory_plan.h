#pragma once

#include <algorithm>
#include <cstddef>

#include "storage/table/arena.h"

namespace hitd {

inline constexpr size_t kDefaultMemoryBytes = size_t{1} << 30;

// How the store divides the memory of the process. The rest is for the clients' buffers and the
// program itself.
struct MemoryPlan {
  static MemoryPlan For(size_t process_bytes) {
    constexpr size_t kMaxTableBytes = Arena::kMaxChunkBytes * Arena::kMaxChunks / 4 * 3;
    constexpr size_t kProgramBytes = size_t{16} << 20;
    const size_t bytes =
        process_bytes - std::min(kProgramBytes + process_bytes / 16, process_bytes / 2);
    return {.table_bytes = std::min(bytes / 16 * 10, kMaxTableBytes),
            .fold_bytes = std::min(bytes / 16 * 5, size_t{1} << 30),
            .cache_bytes = std::min(bytes / 16, (size_t{8} << 20) + bytes / 128)};
  }

  // Changes that are not folded cannot be evicted. At this size writers wait, and at half of it a
  // fold starts.
  size_t max_unfolded_bytes() const { return table_bytes / 8 * 3; }

  size_t table_bytes = 0;
  size_t fold_bytes = 0;
  size_t cache_bytes = 0;  // RocksDB's.
  size_t chunk_bytes = Arena::kMaxChunkBytes;
};

}  // namespace hitd
