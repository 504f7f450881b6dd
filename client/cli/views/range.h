// What --since, --until and --by ask for.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/views/times.h"
#include "hitd/history.h"

namespace hitd {

// Where the bucket that begins at `start` ends.
int64_t BucketEnd(int64_t start, Resolution resolution, const LocalClock& clock);

// The flags as typed.
struct RangeWords {
  bool names_a_period() const { return since || until; }

  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> by;
};

// For top and sum. It starts in 1970 unless --since is given, and never ends after this second.
absl::StatusOr<TimeSpan> ResolvePeriod(const RangeWords& words, const LocalClock& clock);

struct HistoryRange {
  TimeSpan range;
  Resolution by = Resolution::kHour;
};

// Without --since it is the last 60 minutes, 24 hours or 30 days. Without --by, the buckets are the
// finest that make a readable chart.
absl::StatusOr<HistoryRange> ResolveHistory(const RangeWords& words, const LocalClock& clock);

}  // namespace hitd
