#pragma once

#include <cstdint>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/log/segment_reader.h"

namespace hitd {

struct LogExtent {
  LogPosition end;           // After the last frame that counts.
  LogPosition settled;       // After the last one that the log itself shows to have been synced.
  uint64_t frame_bytes = 0;  // From the start to the end.
  uint64_t torn_bytes = 0;   // What a crash left behind it. None of that was known to be synced.
};

// DataLoss unless the segment has that header, or has none yet and `may_be_torn`.
absl::Status CheckHeader(const DataFolder& folder, const SegmentHeader& expected, bool may_be_torn);

// DataLoss if a later frame of the segment shows that the unreadable one at `stop` was synced.
absl::Status CheckTorn(SegmentReader& reader, const Path& path, const LogPosition& stop);

// Refuses a log of a format that this build cannot read.
absl::Status CheckLogVersion(const DataFolder& folder);

// Reads the log from `start` and tells a tear, which is harmless, from damage, which is DataLoss.
// It changes nothing.
//
//   Where the intact frames stop                                     Verdict
//   at an end marker, and the next segment is missing                damage
//   a later frame says that the next one was synced                  damage
//   a later segment holds a frame, so this one had been sealed       damage
//   anywhere else                                                    a tear
absl::StatusOr<LogExtent> CheckLog(const DataFolder& folder, const StoreId& store_id,
                                   const LogPosition& start);

}  // namespace hitd
