#include "tools/bench/comparison.h"

#include <gtest/gtest.h>

namespace hitd::bench {
namespace {

constexpr Figure kRate = {.key = "rate", .more_is_better = true};
constexpr Figure kDelay = {.key = "delay"};

Rounds RoundsOf(const Figure& figure, std::initializer_list<double> values) {
  Rounds rounds;
  for (const double value : values) rounds.push_back({{figure, value}});
  return rounds;
}

TEST(ComparisonTest, TakesMedians) {
  EXPECT_EQ(Medians(RoundsOf(kRate, {900, 1, 5}))[0].value, 5);
  EXPECT_EQ(Medians(RoundsOf(kRate, {900, 1, 5, 7}))[0].value, 6);
}

TEST(ComparisonTest, TheRatioIsAgainstTheBestPeer) {
  const auto ratio = [](const Figure& figure) {
    const RowResult row = {
        .by_contender = {RoundsOf(figure, {40}), RoundsOf(figure, {10}), RoundsOf(figure, {20})}};
    return row.Ratio();
  };
  EXPECT_EQ(ratio(kRate), 2);
  EXPECT_EQ(ratio(kDelay), 0.25);
}

TEST(ComparisonTest, HasNoRatioWithoutAPeer) {
  EXPECT_EQ(RowResult{.by_contender = {RoundsOf(kRate, {40})}}.Ratio(), std::nullopt);
}

}  // namespace
}  // namespace hitd::bench
