#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/container/node_hash_map.h>
#include <absl/time/time.h>

namespace hitd {

// A week starts on Monday.
enum class CalendarUnit { kMinute, kHour, kDay, kWeek, kMonth };
inline constexpr std::array<std::string_view, 5> kCalendarUnitNames = {"minute", "hour", "day",
                                                                       "week", "month"};

// From its start up to its end, in Unix milliseconds.
struct Period {
  bool operator==(const Period&) const = default;

  int64_t start_ms = 0;
  int64_t end_ms = 0;
};

// The periods of one time zone. They follow one another without gap or overlap, however the
// clocks are changed.
class Calendar {
 public:
  explicit Calendar(absl::TimeZone zone) : zone_(zone) {}

  Period PeriodAt(CalendarUnit unit, int64_t time_ms) {
    Period& period = latest_[static_cast<size_t>(unit)];
    if (time_ms < period.start_ms || time_ms >= period.end_ms) period = Compute(unit, time_ms);
    return period;
  }

 private:
  Period Compute(CalendarUnit unit, int64_t time_ms) const;

  absl::TimeZone zone_;
  std::array<Period, kCalendarUnitNames.size()> latest_;
};

// Its IANA name, or "localtime" if it has none.
std::string SystemZoneName();

// The calendars of the zones that have been asked for.
class Calendars {
 public:
  // An IANA name such as Europe/Berlin, or empty for the system's zone. Null if there is no such.
  Calendar* Find(std::string_view zone_name);

 private:
  absl::node_hash_map<std::string, Calendar> known_;
};

}  // namespace hitd
