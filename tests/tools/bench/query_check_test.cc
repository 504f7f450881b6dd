#include "tools/bench/query_check.h"

#include <gtest/gtest.h>

#include "tools/bench/requests.h"

namespace hitd::bench {
namespace {

TEST(QueryCheck, AllowsOnlyWhatTheArrivalsExplain) {
  const KeySpace keys = {.count = 1000};
  std::vector<int64_t> counts(keys.count);
  counts[1] = 100;
  counts[2] = 200;
  counts[3] = 300;
  QueryCheck check(keys, counts);
  const auto top = [&](uint32_t first, int first_count, uint32_t second, int second_count) {
    const std::vector<RankedKey> ranked = {{KeyName(keys, first), first_count},
                                           {KeyName(keys, second), second_count}};
    return check.Top(keys.count, 2, ranked).ok();
  };
  EXPECT_TRUE(top(3, 300, 2, 200));
  EXPECT_FALSE(top(3, 300, 1, 100));
  EXPECT_FALSE(top(3, 301, 2, 200));
  EXPECT_FALSE(top(2, 200, 3, 300));
  EXPECT_FALSE(top(3, 300, 3, 300));

  check.Advance(5, 7);
  for (const int sum : {604, 605, 607, 608}) {
    EXPECT_EQ(check.Sum(keys.count, sum).ok(), sum == 605 || sum == 607);
  }
}

}  // namespace
}  // namespace hitd::bench
