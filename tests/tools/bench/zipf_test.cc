#include "tools/bench/zipf.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace hitd::bench {
namespace {

constexpr int kDraws = 500'000;

TEST(ZipfTest, FollowsTheLawFromHeadToTail) {
  constexpr uint32_t kCount = 300'000;
  const auto octave = [](uint32_t rank) { return std::bit_width(rank); };
  std::vector<double> weights(octave(kCount) + 1);
  for (uint32_t rank = 0; rank < kCount; ++rank) {
    weights[octave(rank)] += std::pow(rank + 1, -Zipf::kExponent);
  }
  Zipf zipf(kCount);
  Random random(1);
  std::vector<int> drawn(weights.size());
  for (int i = 0; i < kDraws; ++i) ++drawn.at(octave(zipf.Draw(random)));

  const double total = std::reduce(weights.begin(), weights.end());
  for (size_t i = 0; i < weights.size(); ++i) {
    const double expected = kDraws * weights[i] / total;
    EXPECT_NEAR(drawn[i], expected, 4 * std::sqrt(expected)) << "octave " << i;
  }
}

TEST(ZipfTest, ReachesEveryRankAndNoOther) {
  for (const uint32_t count : {1, 2, 129, 1001}) {
    Zipf zipf(count);
    Random random(count);
    std::vector<int> drawn(count);
    for (int i = 0; i < kDraws; ++i) ++drawn.at(zipf.Draw(random));
    EXPECT_EQ(std::ranges::count(drawn, 0), 0) << count << " ranks";
  }
}

}  // namespace
}  // namespace hitd::bench
