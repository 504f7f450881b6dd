#pragma once

#include <cstddef>
#include <string_view>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/table/memory_table.h"
#include "storage/totals/rows.h"

namespace hitd {

// Leaves each key's last outcome in `changes`, stamped with its frame. Returns false if a record
// is malformed.
bool ReplayFrame(const Frame& frame, MemoryTable& changes, Censuses& censuses);

// Replays the log from `state.position` and moves `state` along. It stops at `end`, or after the
// frame with which the content of `changes` reaches `limit_bytes`.
absl::Status Replay(const DataFolder& folder, const LogPosition& end, size_t limit_bytes,
                    MemoryTable& changes, TotalsState& state);

}  // namespace hitd
