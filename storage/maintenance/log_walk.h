#pragma once

#include <cstdint>
#include <optional>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/maintenance/progress.h"

namespace hitd {

// Frames that the log no longer has, and the times of their neighbours where those are known.
struct LogGap {
  uint64_t first_sequence = 0;
  std::optional<uint64_t> last_sequence;  // None at the end of the log: there may have been none.
  std::optional<int64_t> after_ms;
  std::optional<int64_t> before_ms;
};

class LogVisitor {
 public:
  virtual ~LogVisitor() = default;

  virtual void OnSegment(uint64_t /*number*/, uint64_t /*size_bytes*/) {}
  // Its records are well formed, and its sequence is above those before. An error ends the walk.
  virtual absl::Status OnFrame(const Frame& frame) = 0;
  // It names the file and the offset. If frames are lost by it, OnGap() follows.
  virtual void OnDamage(const absl::Status& /*damage*/) {}
  virtual void OnGap(const LogGap& /*gap*/) {}
  // The log ends in bytes that were not known to be synced.
  virtual void OnTear(const LogPosition& /*end*/, uint64_t /*torn_bytes*/) {}
};

// The store that most segments belong to. None if no header is intact. Refuses a newer format.
absl::StatusOr<std::optional<StoreId>> FindStoreId(const DataFolder& folder);

// Visits all that can be read of the log, from `start` or else from the oldest segment. It judges
// as CheckLog() does, but goes on past damage. A daemon may be running: the walk then sees the log
// as it was when it began.
absl::Status WalkLog(const DataFolder& folder, const StoreId& store_id,
                     const std::optional<LogPosition>& start, LogVisitor& visitor,
                     const Progress& progress);

}  // namespace hitd
