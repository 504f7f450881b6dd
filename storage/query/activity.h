#pragma once

#include <cstdint>
#include <string_view>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/query/ranking.h"

namespace hitd {

// The latest frames of the log, and the time that they cover.
struct LogTail {
  StoreId store_id{};
  LogPosition start;  // Frames from before `from_ms` may follow it.
  uint64_t last_sequence = 0;
  int64_t from_ms = 0;
  int64_t to_ms = 0;
};

// Adds up the increments under the prefix in database 0. Its cost is bounded: where the tail holds
// too much, or a fold has removed it, it stops early and moves `tail.to_ms` back.
absl::Status RankActivity(const DataFolder& folder, std::string_view prefix, LogTail& tail,
                          Ranking& ranking);

}  // namespace hitd
