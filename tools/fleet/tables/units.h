// The sizes of history's buckets, as the fleet stores them.

#pragma once

#include <array>
#include <cstdint>

#include "hitd/history.h"
#include "storage/rules/calendar.h"

namespace hitd::fleet {

inline constexpr int64_t kSecondsPerDay = 86'400;

// The finest first.
inline constexpr std::array kUnits = {Resolution::kMinute, Resolution::kHour, Resolution::kDay};

template <typename Value>
struct PerUnit {
  Value& operator[](Resolution unit) { return values[static_cast<size_t>(unit)]; }
  const Value& operator[](Resolution unit) const { return values[static_cast<size_t>(unit)]; }
  bool operator==(const PerUnit&) const = default;

  std::array<Value, kUnits.size()> values{};
};

// In Unix seconds.
using UnitTimes = PerUnit<int64_t>;

inline TimeSpan BucketAt(Calendar& calendar, Resolution unit, int64_t time) {
  constexpr PerUnit<CalendarUnit> kCalendarUnits = {
      {CalendarUnit::kMinute, CalendarUnit::kHour, CalendarUnit::kDay}};
  const Period period = calendar.PeriodAt(kCalendarUnits[unit], time * 1000);
  return {period.start_ms / 1000, period.end_ms / 1000};
}

}  // namespace hitd::fleet
