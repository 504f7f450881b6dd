#include "tools/bench/workload.h"

#include <gtest/gtest.h>

namespace hitd::bench {
namespace {

TEST(WorkloadTest, ReadsCounts) {
  EXPECT_EQ(ParseCount("250").value(), 250);
  EXPECT_EQ(ParseCount("1k").value(), 1000);
  EXPECT_EQ(ParseCount("4294M").value(), 4'294'000'000);
  for (const char* bad : {"", "k", "0", "-1", "1.5k", "1G", "4295M"}) {
    EXPECT_FALSE(ParseCount(bad).ok()) << bad;
  }
}

TEST(WorkloadTest, ARowChangesOnlyWhatItNames) {
  const Workload workload = ParseRow("5x16:2M:zipf:reconnect", {.seed = 9}).value();
  EXPECT_EQ(workload.connections, 5);
  EXPECT_EQ(workload.pipeline, 16);
  EXPECT_EQ(workload.keys.count, 2'000'000);
  EXPECT_EQ(workload.distribution, Distribution::kZipf);
  EXPECT_TRUE(workload.reconnect);
  EXPECT_EQ(workload.seed, 9);
}

TEST(WorkloadTest, RefusesMalformedRows) {
  for (const char* bad : {"", "50x16", "50:1k", "0x1:1k", "1x1x1:1k", "1x1:1k:fast"}) {
    EXPECT_FALSE(ParseRow(bad, {}).ok()) << bad;
  }
}

}  // namespace
}  // namespace hitd::bench
