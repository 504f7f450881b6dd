#include "storage/history/bucket_calendar.h"

#include <algorithm>

#include <fmt/format.h>

namespace hitd {

absl::StatusOr<BucketCalendar> BucketCalendar::For(std::span<const Era> eras) {
  BucketCalendar result;
  Calendars calendars;
  for (const Era& era : eras) {
    const Calendar* calendar = calendars.Find(era.zone);
    if (calendar == nullptr) {
      return absl::FailedPreconditionError(fmt::format(
          "the history follows the time zone {}, which this system lacks; install tzdata",
          era.zone));
    }
    result.parts_.push_back({era.since, *calendar});
  }
  if (eras.empty()) result.parts_.push_back({kFirstMinute, Calendar(absl::UTCTimeZone())});
  return result;
}

Span BucketCalendar::Compute(Unit unit, Minute minute) {
  const auto next =
      std::ranges::upper_bound(parts_.begin() + 1, parts_.end(), minute, {}, &Part::since);
  Part& part = *(next - 1);
  const Period period = part.calendar.PeriodAt(
      unit == kHours ? CalendarUnit::kHour : CalendarUnit::kDay, minute * kMsPerMinute);
  // Some zones were once a fraction of a minute off, and a minute belongs where it starts.
  const auto edge = [](int64_t time_ms) { return MinuteAt(time_ms + kMsPerMinute - 1); };
  return {std::max(edge(period.start_ms), part.since),
          std::min(edge(period.end_ms), next == parts_.end() ? kLastMinute : next->since)};
}

}  // namespace hitd
