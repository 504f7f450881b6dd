#pragma once

#include <cstddef>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/table/memory_table.h"
#include "storage/totals/totals.h"

namespace hitd {

// Leaves each key's last outcome in `changes`, stamped with its frame. `base` holds what came
// before `changes`, and is read only for a splice. A record that is malformed or does not fit its
// key gives InvalidArgument; after one that does not fit, the rest still apply.
absl::Status ReplayFrame(const Frame& frame, const Totals& base, MemoryTable& changes,
                         Censuses& censuses);

// Replays the log from `state.position` and moves `state` along. It stops at `end`, or after the
// frame with which the content of `changes` reaches `limit_bytes`.
absl::Status Replay(const DataFolder& folder, const Totals& base, const LogPosition& end,
                    size_t limit_bytes, MemoryTable& changes, TotalsState& state);

}  // namespace hitd
