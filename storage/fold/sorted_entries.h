#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "storage/history/deltas.h"
#include "storage/table/memory_table.h"
#include "storage/table/prefetch.h"

namespace hitd {

struct SortedEntry {
  uint64_t scratch;
  const Entry* entry;
};

// By space, then by name, as RocksDB orders their rows.
std::vector<SortedEntry> SortEntries(const MemoryTable& table);

// For a walk that is at `index`: in this order, the entries and their events lie all over memory.
inline void PrefetchAhead(std::span<const SortedEntry> entries, size_t index,
                          const Deltas& deltas) {
  constexpr size_t kLookAhead = 8;
  if (index + 2 * kLookAhead >= entries.size()) return;
  PrefetchLine(entries[index + 2 * kLookAhead].entry);
  deltas.Prefetch(*entries[index + kLookAhead].entry);
}

}  // namespace hitd
