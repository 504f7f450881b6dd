#include "storage/rules/calendar.h"

#include <string>

#include <gtest/gtest.h>

#include "storage/query/glob.h"

namespace hitd {
namespace {

int64_t Ms(const std::string& text) {
  absl::Time time;
  EXPECT_TRUE(absl::ParseTime("%Y-%m-%d %H:%M%Ez", text, &time, nullptr)) << text;
  return absl::ToUnixMillis(time);
}

TEST(Calendar, PeriodsAreThoseOfTheWallClock) {
  struct Case {
    const char* zone;
    CalendarUnit unit;
    const char* now;
    const char* start;
    const char* end;
  };
  using enum CalendarUnit;
  Calendars calendars;
  for (const Case& each : {
           // 23 and 25 hours.
           Case{"Europe/Berlin", kDay, "2024-03-31 12:00+02:00", "2024-03-31 00:00+01:00",
                "2024-04-01 00:00+02:00"},
           Case{"Europe/Berlin", kDay, "2024-10-27 23:59+01:00", "2024-10-27 00:00+02:00",
                "2024-10-28 00:00+01:00"},
           // The hour that comes twice.
           Case{"Europe/Berlin", kHour, "2024-10-27 02:30+02:00", "2024-10-27 02:00+02:00",
                "2024-10-27 02:00+01:00"},
           Case{"Europe/Berlin", kHour, "2024-10-27 02:30+01:00", "2024-10-27 02:00+01:00",
                "2024-10-27 03:00+01:00"},
           Case{"Asia/Kolkata", kHour, "2024-06-01 10:10+05:30", "2024-06-01 10:00+05:30",
                "2024-06-01 11:00+05:30"},
           // Clocks that move by half an hour, and a midnight that is skipped.
           Case{"Australia/Lord_Howe", kHour, "2024-10-06 02:45+11:00", "2024-10-06 02:30+11:00",
                "2024-10-06 03:00+11:00"},
           Case{"America/Havana", kDay, "2024-03-10 05:00-04:00", "2024-03-10 01:00-04:00",
                "2024-03-11 00:00-04:00"},
           Case{"UTC", kWeek, "2024-12-29 23:59+00:00", "2024-12-23 00:00+00:00",
                "2024-12-30 00:00+00:00"},
           Case{"UTC", kWeek, "2024-12-30 00:00+00:00", "2024-12-30 00:00+00:00",
                "2025-01-06 00:00+00:00"},
           Case{"Asia/Kathmandu", kMonth, "2024-02-29 23:00+05:45", "2024-02-01 00:00+05:45",
                "2024-03-01 00:00+05:45"},
       }) {
    EXPECT_TRUE(calendars.Find(each.zone)->PeriodAt(each.unit, Ms(each.now)) ==
                (Period{Ms(each.start), Ms(each.end)}))
        << each.zone << " " << each.now;
  }
}

TEST(Calendar, PeriodsFollowOneAnotherThroughEveryChange) {
  Calendars calendars;
  // St John's went back across midnight, and Samoa skipped a day.
  for (const char* zone : {"Australia/Lord_Howe", "America/Havana", "America/St_Johns",
                           "Pacific/Apia", "Pacific/Chatham"}) {
    for (const CalendarUnit unit :
         {CalendarUnit::kHour, CalendarUnit::kDay, CalendarUnit::kWeek, CalendarUnit::kMonth}) {
      Period period = calendars.Find(zone)->PeriodAt(unit, Ms("2010-01-01 00:00+00:00"));
      while (period.end_ms < Ms("2012-06-01 00:00+00:00")) {
        const Period next = calendars.Find(zone)->PeriodAt(unit, period.end_ms);
        ASSERT_EQ(next.start_ms, period.end_ms) << zone;
        // Asked afresh at its other end, the period must be the same.
        calendars.Find(zone)->PeriodAt(unit, 0);
        ASSERT_TRUE(calendars.Find(zone)->PeriodAt(unit, next.end_ms - 1) == next)
            << zone << " " << next.start_ms;
        period = next;
      }
    }
  }
}

TEST(Calendar, OnlyZonesAreFound) {
  Calendars calendars;
  for (const char* name : {"Mars/Olympus", "Europe", "/etc/localtime", "../zoneinfo/UTC",
                           "Europe//Berlin", "leapseconds"}) {
    EXPECT_EQ(calendars.Find(name), nullptr) << name;
  }
}

TEST(Glob, MatchesAndPrefixes) {
  EXPECT_TRUE(MatchesGlob("a*[^x-z]?\\*", std::string_view("a\0bb.*", 6)));
  EXPECT_FALSE(MatchesGlob("a*[^x-z]?\\*", "aby.*"));
  EXPECT_FALSE(MatchesGlob("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(5000, 'a')));
  EXPECT_EQ(GlobPrefix("user\\*:[0-9]*"), "user*:");
}

}  // namespace
}  // namespace hitd
