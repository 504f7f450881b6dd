#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "storage/history/series.h"
#include "storage/rules/calendar.h"

namespace hitd {

// The time during which one zone was in force. It ends where the next era starts.
struct Era {
  bool operator==(const Era&) const = default;

  Minute since = kFirstMinute;
  std::string zone;
};

// Where buckets start and end. A bucket keeps the edges that it was counted with, so a change of
// zone ends the hour and the day in which it comes.
class BucketCalendar {
 public:
  // Without eras, it is UTC's. Fails if this system does not know one of the zones.
  static absl::StatusOr<BucketCalendar> For(std::span<const Era> eras);

  // The bucket that holds the minute.
  Span At(Unit unit, Minute minute) {
    if (unit == kMinutes) return {minute, minute + 1};
    Span& known = known_[unit - kHours][static_cast<uint64_t>(minute) % kKnownCount];
    if (!known.Holds(minute)) known = Compute(unit, minute);
    return known;
  }

  // Adds each of the buckets to the larger one that holds its start. Combine `sums` afterwards.
  void AddTo(Series& sums, Unit unit, std::span<const Bucket> buckets) {
    for (const Bucket& bucket : buckets) {
      const Minute start = At(unit, bucket.start).from;
      if (sums.empty() || sums.back().start != start) sums.push_back({start});
      sums.back().count += bucket.count;
    }
  }

 private:
  static constexpr size_t kKnownCount = 251;

  struct Part {
    Minute since;
    Calendar calendar;
  };

  Span Compute(Unit unit, Minute minute);

  std::vector<Part> parts_;
  std::array<std::array<Span, kKnownCount>, 2> known_{};
};

}  // namespace hitd
