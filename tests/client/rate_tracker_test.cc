#include "client/cli/rate_tracker.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace hitd {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

// Samples are two seconds apart, and ask for three counters.
class RateTrackerTest : public ::testing::Test {
 protected:
  // Returns how many keys it had to read.
  size_t Sample(int64_t tail_ms, std::vector<RankedKey> tail,
                std::map<std::string, int64_t> totals) {
    std::vector<KeyContent> contents;
    for (const std::string& key : tracker.Start({0, tail_ms, std::move(tail)}, 3, 2s)) {
      contents.push_back({.type = KeyContent::Type::kCounter, .total = totals[key]});
    }
    tracker.Finish(contents, 2s);
    return contents.size();
  }

  std::vector<std::pair<std::string, double>> Rates() const {
    std::vector<std::pair<std::string, double>> rates;
    for (const auto& each : tracker.Moving(3))
      rates.emplace_back(each.key, each.rates.back().value_or(0));
    return rates;
  }

  RateTracker tracker;
};

TEST_F(RateTrackerTest, AWholeTailGivesRatesAtOnce) {
  Sample(2000, {{"a", 10}, {"stock", -40}}, {});
  EXPECT_THAT(Rates(), ElementsAre(Pair("stock", -20), Pair("a", 5)));
}

TEST_F(RateTrackerTest, SettingATotalIsNoHit) {
  Sample(2000, {{"a", 10}}, {{"a", 10}});
  Sample(2000, {}, {{"a", 1'000'000}});
  EXPECT_THAT(Rates(), IsEmpty());
  EXPECT_THAT(tracker.Busiest(1).at(0).rates, ElementsAre(5, 0));
}

TEST_F(RateTrackerTest, UnderLoadRatesComeFromTotalsAndAreNeverExtrapolated) {
  Sample(20, {{"hot", 900}, {"lucky", 2}}, {{"hot", 1000}, {"lucky", 2}});
  EXPECT_THAT(tracker.Busiest(3), IsEmpty());
  Sample(20, {{"hot", 700}, {"new", 2}}, {{"hot", 161'000}, {"new", 2}});
  EXPECT_THAT(Rates(), ElementsAre(Pair("hot", 80'000)));
}

TEST_F(RateTrackerTest, LoadSpreadOverManyKeysStillShows) {
  Sample(20, {{"a", 2}, {"b", 2}, {"c", 2}}, {{"a", 2}});
  Sample(20, {{"d", 2}, {"e", 2}, {"f", 2}}, {{"a", 8}});
  EXPECT_THAT(Rates(), ElementsAre(Pair("a", 3)));
}

TEST_F(RateTrackerTest, UnderLoadAnExpiryIsNoNegativeRate) {
  Sample(2000, {{"a", 10}}, {{"a", 500}});
  Sample(20, {{"a", 1}}, {{"a", 3}});
  EXPECT_THAT(tracker.Busiest(1).at(0).rates, ElementsAre(5, std::nullopt));
}

TEST_F(RateTrackerTest, HitsDuringAnOutageMakeNoSpike) {
  Sample(2000, {{"a", 10}}, {{"a", 10}});
  tracker.Miss();
  Sample(20, {{"a", 1}}, {{"a", 9000}});
  Sample(20, {{"a", 1}}, {{"a", 9010}});
  EXPECT_THAT(tracker.Busiest(1).at(0).rates, ElementsAre(5, std::nullopt, std::nullopt, 5));
}

TEST_F(RateTrackerTest, EverNewKeysCostNoMoreAndIdleOnesLeave) {
  for (int i = 0; i < 100; ++i) {
    const std::string name = std::to_string(i);
    EXPECT_LE(Sample(2000, {{name + "a", 1}, {name + "b", 1}, {name + "c", 1}}, {}), 6);
  }
  for (size_t i = 0; i < WatchedCounter::kMaxRates; ++i) Sample(2000, {}, {});
  EXPECT_EQ(Sample(2000, {}, {}), 0);
}

}  // namespace
}  // namespace hitd
