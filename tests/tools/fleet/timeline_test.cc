#include "tools/fleet/query/timeline.h"

#include <gtest/gtest.h>

namespace hitd::fleet {
namespace {

using Runs = std::vector<BucketRun>;

constexpr int64_t kHour = 3600;
constexpr int64_t kDay = kSecondsPerDay;
constexpr int64_t kSpringForward = 1'774'742'400;  // 2026-03-29 00:00 UTC.

Roster HostsIn(const std::vector<std::string>& zones, UnitTimes cutoffs = {}) {
  Roster roster;
  roster.fleet.cutoffs = cutoffs;
  for (const std::string& zone : zones) roster.hosts.emplace_back().shipment.zone = zone;
  return roster;
}

Runs Covering(const Roster& roster, TimeSpan span) {
  Runs runs;
  Timeline(roster).Cover(span, runs);
  return runs;
}

TEST(TimelineTest, TakesTheLargestBucketsThatFit) {
  EXPECT_EQ(Covering(HostsIn({"UTC"}), {kDay - kHour - 60, 3 * kDay + 120}),
            (Runs{{Resolution::kMinute, {kDay - kHour - 60, kDay - kHour}},
                  {Resolution::kHour, {kDay - kHour, kDay}},
                  {Resolution::kDay, {kDay, 3 * kDay}},
                  {Resolution::kMinute, {3 * kDay, 3 * kDay + 120}}}));
}

TEST(TimelineTest, DaysThatStartTogetherButEndApartAreNotShared) {
  EXPECT_EQ(
      Covering(HostsIn({"Europe/London", "UTC"}), {kSpringForward - kDay, kSpringForward + kDay}),
      (Runs{{Resolution::kDay, {kSpringForward - kDay, kSpringForward}},
            {Resolution::kHour, {kSpringForward, kSpringForward + kDay}}}));
}

TEST(TimelineTest, AZoneThatIsUnknownHereLeavesOnlyMinutes) {
  EXPECT_EQ(Covering(HostsIn({"Mars/Olympus"}), {0, kDay}),
            (Runs{{Resolution::kMinute, {0, kDay}}}));
}

TEST(TimelineTest, WidensToWhatIsKept) {
  Timeline timeline(HostsIn({"UTC"}, {{9 * kDay, 5 * kDay, kDay + 1}}));
  EXPECT_EQ(*timeline.Widen({0, 2 * kDay}), std::nullopt);
  EXPECT_EQ(*timeline.Widen({0, 6 * kDay + 1}), (TimeSpan{2 * kDay, 6 * kDay + kHour}));
  EXPECT_EQ(*timeline.Widen({4 * kDay + kHour, 9 * kDay + 1}), (TimeSpan{4 * kDay, 9 * kDay + 60}));
}

}  // namespace
}  // namespace hitd::fleet
