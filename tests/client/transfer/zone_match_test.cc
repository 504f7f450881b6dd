#include "client/cli/transfer/zone_match.h"

#include <gtest/gtest.h>

namespace hitd {
namespace {

BucketCount UtcDay(int month, int day) {
  return {Resolution::kDay, absl::ToUnixSeconds(absl::FromCivil(absl::CivilDay(2027, month, day),
                                                                absl::UTCTimeZone()))};
}

TEST(ZoneMatch, GoesByWhereDaysBeginAndEnd) {
  ZoneMatch london("UTC", "Europe/London");
  EXPECT_TRUE(london.Fits(UtcDay(1, 2)));
  EXPECT_FALSE(london.Fits(UtcDay(3, 28)));  // It has 23 hours there.
  EXPECT_FALSE(london.Fits(UtcDay(7, 1)));
  EXPECT_TRUE(ZoneMatch("localtime", "UTC").Fits(UtcDay(7, 1)));
  EXPECT_FALSE(ZoneMatch("localtime", "Europe/Berlin").Fits(UtcDay(7, 1)));
}

TEST(ZoneMatch, GoesByWhereHoursBegin) {
  const BucketCount hour = {Resolution::kHour, UtcDay(1, 2).start};
  EXPECT_TRUE(ZoneMatch("UTC", "Europe/Berlin").Fits(hour));
  EXPECT_FALSE(ZoneMatch("UTC", "Asia/Kolkata").Fits(hour));
}

}  // namespace
}  // namespace hitd
