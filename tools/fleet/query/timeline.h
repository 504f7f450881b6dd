// Which of the fleet's buckets add up to a span of time, when hosts may be in different zones.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/fleet/query/hosts.h"
#include "tools/fleet/tables/units.h"

namespace hitd::fleet {

// The buckets of one unit that start in `span`.
struct BucketRun {
  bool operator==(const BucketRun&) const = default;

  Resolution unit = Resolution::kMinute;
  TimeSpan span;
};

// A condition on the history table.
std::string IsInRuns(const std::vector<BucketRun>& runs);

// Uses a bucket only where every host has one with the same edges. So a day in one zone is put
// together from hours, or from minutes, for as long as those are kept.
class Timeline {
 public:
  explicit Timeline(const Roster& roster);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  // The zone whose days all hosts share at `time`, if there is one.
  std::optional<std::string> SharedZone(int64_t time);

  // To the nearest edges, leaving out the time before all that is kept. Nothing if that is all.
  absl::StatusOr<std::optional<TimeSpan>> Widen(TimeSpan asked);

  // Appends the fewest buckets that make up exactly `span`. False, appending none, if none do.
  bool Cover(TimeSpan span, std::vector<BucketRun>& runs);

  bool IsKept(Resolution unit, int64_t start) const { return start >= coverage_.known_from[unit]; }

  // Why time that is kept cannot be covered.
  absl::Status ZonesDiffer() const;

 private:
  std::optional<TimeSpan> SharedBucket(Resolution unit, int64_t time);
  std::optional<TimeSpan> UsableBucket(Resolution unit, int64_t time);
  std::optional<TimeSpan> FinestBucket(int64_t time);
  int64_t FirstKept(Resolution unit);

  Calendars calendars_;
  std::vector<std::string> zone_names_;
  std::vector<Calendar*> zones_;  // Those that this system knows, and at least one.
  Coverage coverage_;
};

}  // namespace hitd::fleet
