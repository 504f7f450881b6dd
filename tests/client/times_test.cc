#include "client/cli/views/times.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "client/cli/views/range.h"

namespace hitd {
namespace {

using ::testing::HasSubstr;

// The evening of the day on which Berlin's clocks go forward. In Tokyo it is the 29th.
LocalClock ClockIn(const std::string& zone) {
  LocalClock clock = LocalClock::In(zone).value();
  clock.now = absl::ToUnixSeconds(
      absl::FromCivil(absl::CivilSecond(2027, 3, 28, 18, 30, 15), absl::UTCTimeZone()));
  return clock;
}

std::string Parse(const std::string& text, const std::string& zone = "Europe/Berlin") {
  const LocalClock clock = ClockIn(zone);
  const auto moment = ParseMoment("--since", text, clock);
  return moment.ok() ? clock.Rfc3339(*moment) : std::string(moment.status().message());
}

std::string Resolve(const RangeWords& words) {
  const LocalClock clock = ClockIn("Europe/Berlin");
  const auto asked = ResolveHistory(words, clock);
  if (!asked.ok()) return std::string(asked.status().message());
  return clock.Text("%m-%d %R", asked->range.from) +
         clock.Text(" to %m-%d %R by ", asked->range.to) + std::string(ResolutionName(asked->by));
}

TEST(TimesTest, ADurationIsThatLongAgo) {
  EXPECT_EQ(Parse("90m"), "2027-03-28T19:00:15+02:00");
  EXPECT_EQ(Parse("1h30m ago"), "2027-03-28T19:00:15+02:00");
  EXPECT_EQ(Parse("7d"), "2027-03-21T19:30:15+01:00");
  EXPECT_EQ(Parse("1w"), Parse("7d"));
  EXPECT_EQ(Parse("99999d", "UTC"), "1970-01-01T00:00:00+00:00");
}

TEST(TimesTest, DaysStartInTheClocksZone) {
  EXPECT_EQ(Parse("today"), "2027-03-28T00:00:00+01:00");
  EXPECT_EQ(Parse("Today", "Asia/Tokyo"), "2027-03-29T00:00:00+09:00");
  EXPECT_EQ(Parse("yesterday"), "2027-03-27T00:00:00+01:00");
  EXPECT_EQ(Parse("yesterday 15:04"), "2027-03-27T15:04:00+01:00");
  EXPECT_EQ(Parse("9:30"), "2027-03-28T09:30:00+02:00");
}

TEST(TimesTest, DatesAreLocalUnlessTheyHaveAnOffset) {
  EXPECT_EQ(Parse("2027-01"), "2027-01-01T00:00:00+01:00");
  EXPECT_EQ(Parse("2027-01-02"), "2027-01-02T00:00:00+01:00");
  EXPECT_EQ(Parse("2027-01-02 15:04"), "2027-01-02T15:04:00+01:00");
  EXPECT_EQ(Parse("2027-01-02T15:04:05"), "2027-01-02T15:04:05+01:00");
  EXPECT_EQ(Parse("2027-01-02T15:04:05.25Z"), "2027-01-02T16:04:05+01:00");
  EXPECT_EQ(Parse("2027-01-02 15:04:05-05:30"), "2027-01-02T21:34:05+01:00");
  EXPECT_EQ(Parse("@1800000000"), "2027-01-15T09:00:00+01:00");
}

TEST(TimesTest, SkippedAndRepeatedTimesHaveOneMeaning) {
  EXPECT_EQ(Parse("2027-03-28 02:30"), "2027-03-28T03:00:00+02:00");
  EXPECT_EQ(Parse("2026-10-25 02:30"), "2026-10-25T02:30:00+02:00");
  EXPECT_EQ(Parse("2026-09-06", "America/Santiago"), "2026-09-06T01:00:00-03:00");
}

TEST(TimesTest, NothingIsGuessed) {
  for (const char* text : {"", "1M", "-1h", "1.5h", "27-01-02", "02/01/2027", "2027-02-30", "25:00",
                           "todayish", "infinite-past", "@9223372036854775807", "9999999999999d"}) {
    EXPECT_THAT(Parse(text), HasSubstr("--since must be a time such as")) << text;
  }
  EXPECT_THAT(Parse("90"), HasSubstr("needs a unit"));
}

TEST(RangeTest, EachBucketSizeHasItsOwnDefaultRange) {
  EXPECT_EQ(Resolve({}), "03-27 20:30 to 03-28 20:30 by hour");
  EXPECT_EQ(Resolve({.by = "minute"}), "03-28 19:31 to 03-28 20:30 by minute");
  EXPECT_EQ(Resolve({.by = "day"}), "02-27 00:00 to 03-28 20:30 by day");
  EXPECT_EQ(Resolve({.until = "today"}), "03-27 00:59 to 03-28 00:00 by hour");
}

TEST(RangeTest, BucketsGrowWithTheRange) {
  EXPECT_THAT(Resolve({.since = "2h"}), HasSubstr("by minute"));
  EXPECT_THAT(Resolve({.since = "3h"}), HasSubstr("by hour"));
  EXPECT_THAT(Resolve({.since = "3d"}), HasSubstr("by hour"));
  EXPECT_THAT(Resolve({.since = "4d"}), HasSubstr("by day"));
}

TEST(RangeTest, TheFutureIsLeftOut) {
  EXPECT_EQ(Resolve({.since = "today", .until = "2030-01-01"}),
            "03-28 00:00 to 03-28 20:30 by hour");
}

TEST(RangeTest, ARangeThatCannotBeShownSaysWhy) {
  EXPECT_THAT(Resolve({.since = "2030-01-01"}), HasSubstr("is in the future"));
  EXPECT_THAT(Resolve({.since = "today", .until = "today"}), HasSubstr("must be before --until"));
  EXPECT_THAT(Resolve({.since = "90d", .by = "minute"}), HasSubstr("129,600 minutes"));
  EXPECT_THAT(Resolve({.by = "week"}), HasSubstr("minute, hour or day"));
}

}  // namespace
}  // namespace hitd
