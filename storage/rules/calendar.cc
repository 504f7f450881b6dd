#include "storage/rules/calendar.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>

namespace hitd {
namespace {

constexpr std::string_view kUnnamedZone = "localtime";

Period PeriodOf(absl::Time start, absl::Time end) {
  return {absl::ToUnixMillis(start), absl::ToUnixMillis(end)};
}

absl::Time InstantOf(const absl::TimeZone& zone, const absl::TimeZone::CivilTransition& change) {
  return zone.At(change.to).trans;
}

// A minute or an hour also ends when the clocks change, so one that is repeated counts as two.
template <typename Civil>
Period ShortPeriod(const absl::TimeZone& zone, absl::Time now, absl::Duration length) {
  const absl::TimeZone::CivilInfo local = zone.At(now);
  absl::Time start =
      now - local.subsecond - absl::Seconds(local.cs - absl::CivilSecond(Civil(local.cs)));
  absl::Time end = start + length;
  absl::TimeZone::CivilTransition change;
  if (zone.At(start).offset != local.offset && zone.NextTransition(start, &change)) {
    start = InstantOf(zone, change);
  }
  if (zone.At(end).offset != local.offset && zone.NextTransition(now, &change)) {
    end = std::min(end, InstantOf(zone, change));
  }
  return PeriodOf(start, end);
}

// Midnight may be skipped or come twice.
absl::Time StartOf(const absl::TimeZone& zone, absl::CivilDay day) {
  const absl::TimeZone::TimeInfo midnight = zone.At(absl::CivilSecond(day));
  return midnight.kind == absl::TimeZone::TimeInfo::SKIPPED ? midnight.trans : midnight.pre;
}

// Abseil would open any path that a client names, and remember every failure.
bool IsZoneName(std::string_view name) {
  const bool is_plain = std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("/_+-").find(c) != std::string_view::npos;
  });
  if (!is_plain || name.starts_with('/') || name.find("//") != std::string_view::npos) return false;
  const char* folder = std::getenv("TZDIR");
  std::error_code missing;
  return name == "UTC" ||
         std::filesystem::is_regular_file(
             std::filesystem::path(folder != nullptr ? folder : "/usr/share/zoneinfo") / name,
             missing);
}

}  // namespace

Period Calendar::Compute(CalendarUnit unit, int64_t time_ms) const {
  const absl::Time now = absl::FromUnixMillis(time_ms);
  if (unit == CalendarUnit::kMinute)
    return ShortPeriod<absl::CivilMinute>(zone_, now, absl::Minutes(1));
  if (unit == CalendarUnit::kHour) return ShortPeriod<absl::CivilHour>(zone_, now, absl::Hours(1));

  absl::CivilDay first = absl::ToCivilDay(now, zone_);
  // Clocks that go back across midnight show a date that has already ended.
  if (StartOf(zone_, first + 1) <= now) ++first;
  absl::CivilDay next = first + 1;
  if (unit == CalendarUnit::kWeek) {
    next = absl::NextWeekday(first, absl::Weekday::monday);
    first = next - 7;
  } else if (unit == CalendarUnit::kMonth) {
    next = absl::CivilDay(absl::CivilMonth(first) + 1);
    first = absl::CivilDay(absl::CivilMonth(first));
  }
  return PeriodOf(StartOf(zone_, first), StartOf(zone_, next));
}

std::string SystemZoneName() {
  constexpr std::string_view kFolder = "zoneinfo/";
  std::string name = absl::LocalTimeZone().name();
  std::error_code no_link;
  if (name.starts_with('/') && name.find(kFolder) == std::string::npos) {
    name = std::filesystem::read_symlink(name, no_link);
  }
  if (const size_t at = name.find(kFolder); at != std::string::npos)
    name.erase(0, at + kFolder.size());
  if (name == "Etc/UTC") return "UTC";
  return IsZoneName(name) ? name : std::string(kUnnamedZone);
}

Calendar* Calendars::Find(std::string_view zone_name) {
  const auto found = known_.find(absl::string_view(zone_name.data(), zone_name.size()));
  if (found != known_.end()) return &found->second;
  const std::string name(zone_name);
  absl::TimeZone zone;
  if (name.empty() || name == kUnnamedZone) {
    zone = absl::LocalTimeZone();
  } else if (!IsZoneName(name) || !absl::LoadTimeZone(name, &zone)) {
    return nullptr;
  }
  return &known_.emplace(name, Calendar(zone)).first->second;
}

}  // namespace hitd
