#pragma once

#include <cstdint>
#include <vector>

#include "storage/table/memory_table.h"

namespace hitd {

struct SortedEntry {
  uint64_t scratch;
  const Entry* entry;
};

// By space, then by name, as RocksDB orders their rows.
std::vector<SortedEntry> SortEntries(const MemoryTable& table);

}  // namespace hitd
