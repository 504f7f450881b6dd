#pragma once

#include <cstddef>
#include <utility>

#include "storage/history/deltas.h"
#include "storage/table/memory_table.h"

namespace hitd {

// All that a stretch of the log changes.
struct ChangeSet {
  explicit ChangeSet(HistorySettings settings) : history(std::move(settings)) {}

  MemoryTable table;
  Deltas history;
};

}  // namespace hitd
