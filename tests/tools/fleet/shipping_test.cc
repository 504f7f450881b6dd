#include <gtest/gtest.h>

#include "tools/fleet/ship/history_survey.h"
#include "tools/fleet/ship/inheritance.h"
#include "tools/fleet/ship/lineage.h"

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;

class LineageTest : public ::testing::Test {
 protected:
  void Add(Kind kind, uint64_t slot, Stamp stamp, Stamp floor = 10, bool is_full = false) {
    records.all.push_back({.kind = kind,
                           .slot = slot,
                           .stamp = stamp,
                           .layout = "1+1",
                           .floor = floor,
                           .is_full = is_full});
  }

  void Confirm(Stamp stamp) {
    for (const uint64_t slot : shards.slots) Add(Kind::kConfirmed, slot, stamp);
  }

  Stamp Base() const {
    const Shipment* base = ChooseBase(note, records, shards, {});
    return base == nullptr ? 0 : base->stamp;
  }

  Shards shards = {.slots = {0, 1}, .layout = "1+1"};
  HostNote note = {.seen = 20, .stamps = {20, 30, 40}};
  OriginRecords records;
};

TEST_F(LineageTest, AStrangersStampIsAForkEvenBelowOurNewest) {
  Confirm(20);
  Add(Kind::kBegun, 0, 35);
  EXPECT_TRUE(HasForked(note, records));
}

TEST_F(LineageTest, AFleetThatWentBackGetsEverything) {
  Confirm(15);
  EXPECT_FALSE(HasForked(note, records));
  EXPECT_EQ(Base(), 0);
}

TEST_F(LineageTest, AHalfConfirmedShipmentIsSentAgain) {
  Add(Kind::kConfirmed, 0, 30);
  Add(Kind::kConfirmed, 1, 20);
  EXPECT_EQ(Base(), 20);
}

TEST_F(LineageTest, AnUnfinishedFullShipmentStaysFull) {
  Confirm(20);
  Add(Kind::kBegun, 1, 30, 10, true);
  EXPECT_EQ(Base(), 0);
}

TEST_F(LineageTest, OtherShardsNeedEverything) {
  Confirm(20);
  ASSERT_EQ(Base(), 20);
  shards.layout = "1+2";
  EXPECT_EQ(Base(), 0);
}

TEST_F(LineageTest, EndlessFailuresKeepTheNoteSmallAndTheBase) {
  Confirm(20);
  Stamp last = 40;
  for (int attempt = 0; attempt < 3000; ++attempt) {
    const int64_t falling_clock = 1'800'000'000 - attempt;
    const Stamp stamp = AddStamp(note, records, shards, falling_clock, -attempt);
    ASSERT_GT(stamp, last);
    last = stamp;
  }
  EXPECT_LE(note.stamps.size(), 1000);
  EXPECT_EQ(Base(), 20);
}

TEST(CoverageTest, AnOutageLongerThanTheHostsRetentionLeavesAGap) {
  const Shipment previous = {.host_time = 1000};
  const HistorySurvey survey = {.horizons = {{1060, 900, 0}}};
  EXPECT_EQ(CoverageAfter(&previous, {}, survey, 0).known_from, (UnitTimes{{1060, 0, 0}}));
}

TEST(CoverageTest, AYoungHostHidesNothing) {
  const HistorySurvey survey = {.horizons = {{5000, 3000, 0}}};
  EXPECT_EQ(CoverageAfter(nullptr, {}, survey, 5000).known_from, UnitTimes{});
  EXPECT_EQ(CoverageAfter(nullptr, {}, survey, 4000).known_from, (UnitTimes{{5000, 0, 0}}));
}

TEST(InheritanceTest, ALongerExpiryKeepsTheInheritedPartOut) {
  Inherited inherited = {.total = 10, .expires_at_ms = 100};
  EXPECT_EQ(Subtract({.total = 11, .expires_at_ms = 900}, false, 50, inherited).total, 1);
  EXPECT_EQ(Subtract({.total = 12, .expires_at_ms = 900}, false, 500, inherited).total, 2);
}

TEST(InheritanceTest, ACounterThatExpiredUnseenStartsAfresh) {
  Inherited inherited = {.total = 10, .expires_at_ms = 100};
  EXPECT_EQ(Subtract({.total = 3, .expires_at_ms = 900}, false, 500, inherited).total, 3);
  EXPECT_TRUE(inherited.empty());
}

TEST(InheritanceTest, ADifferenceMayPass64Bits) {
  Inherited inherited = {.total = INT64_MIN};
  EXPECT_EQ(Subtract({.total = INT64_MAX}, false, 0, inherited).total, WideCount(UINT64_MAX));
}

}  // namespace
}  // namespace hitd::fleet
