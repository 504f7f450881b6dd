#include "client/cli/transfer/row_spool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

namespace hitd {
namespace {

// Groups so small that each bin is read in several slices.
TEST(RowSpool, GivesEachKeyOnceInSmallGroupsOfRisingHashes) {
  constexpr int kKeys = 50'000;
  RowSpool spool(4096);
  for (int i = 0; i < 2 * kKeys; ++i) {
    const std::string key = std::to_string(i % kKeys);
    ASSERT_TRUE(spool.Add({.key = key, .total = i, .flags = 7, .history = key}).ok());
  }
  int keys = 0;
  uint64_t highest = 0;
  const auto merge = [](Row& first, const Row& repeat) {
    first.total = repeat.total - first.total;
    return absl::OkStatus();
  };
  const auto visit = [&](std::span<Row> rows, uint64_t) {
    EXPECT_LT(rows.size(), kKeys / 256);
    const uint64_t earlier = highest;
    for (const Row& row : rows) {
      EXPECT_GT(SpoolHash(row.key), earlier);
      EXPECT_TRUE(row.total == kKeys && row.flags == 7 && row.history == row.key);
      highest = std::max(highest, SpoolHash(row.key));
      ++keys;
    }
    return absl::OkStatus();
  };
  ASSERT_TRUE(spool.ForEachGroup(merge, visit).ok());
  EXPECT_EQ(keys, kKeys);
}

// An import that one version began must resume at the same key in the next.
TEST(RowSpool, HashIsFixed) { EXPECT_EQ(SpoolHash(""), 0x2d06800538d394c2); }

}  // namespace
}  // namespace hitd
