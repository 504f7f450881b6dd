#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "storage/files/data_folder.h"
#include "storage/history/deltas.h"
#include "storage/log/format.h"
#include "storage/table/memory_table.h"
#include "storage/totals/totals.h"

namespace hitd {

// The keys of one space that start with a prefix.
struct KeyRange {
  bool Holds(std::string_view name) const {
    return SameBytes(is_one_key ? name : name.substr(0, prefix.size()), prefix);
  }

  Space space = 0;
  std::string prefix;
  bool is_one_key = false;  // The prefix is the whole name.
};

// Where a replay leaves each key's last outcome.
struct ReplayTarget {
  size_t content_bytes() const {
    return table.content_bytes() + (history == nullptr ? 0 : history->content_bytes());
  }

  MemoryTable& table;
  Deltas* history = nullptr;       // Without it, each entry is stamped with its frame.
  const KeyRange* only = nullptr;  // Null for every key.
};

// `base` holds what came before the target, and is read only for a splice. A record that is
// malformed or does not fit its key gives InvalidArgument; after one that does not fit, the rest
// still apply.
absl::Status ReplayFrame(const Frame& frame, const TotalsReader& base, const ReplayTarget& target,
                         Censuses& censuses);

// Replays the log from `state.position` and moves `state` along, for as long as `more` says so.
absl::Status ReplayWhile(const DataFolder& folder, const TotalsReader& base,
                         const ReplayTarget& target, TotalsState& state,
                         absl::FunctionRef<bool()> more);

// It stops at `end`, or after the frame with which the target's content reaches `limit_bytes`.
absl::Status Replay(const DataFolder& folder, const Totals& base, const LogPosition& end,
                    size_t limit_bytes, const ReplayTarget& target, TotalsState& state);

}  // namespace hitd
