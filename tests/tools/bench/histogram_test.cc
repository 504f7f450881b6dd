#include "tools/bench/histogram.h"

#include <gtest/gtest.h>

namespace hitd::bench {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;

TEST(HistogramTest, IsZeroWhenEmpty) { EXPECT_EQ(Histogram().QuantileMicroseconds(0.99), 0); }

TEST(HistogramTest, KeepsAnyLatencyToOnePercent) {
  for (int64_t ns = 1; ns < nanoseconds::max().count() / 2; ns += ns / 16 + 1) {
    Histogram histogram;
    histogram.Record(nanoseconds(ns), 1);
    const double us = static_cast<double>(ns) / 1000;
    ASSERT_NEAR(histogram.QuantileMicroseconds(0.5), us, us / 100);
  }
}

TEST(HistogramTest, WeighsARecordByItsReplies) {
  Histogram histogram;
  histogram.Record(microseconds(9000), 1);
  histogram.Record(microseconds(100), 990);
  histogram.Record(microseconds(500), 9);
  histogram.Record(microseconds(50'000), 0);
  EXPECT_EQ(histogram.count(), 1000);
  EXPECT_NEAR(histogram.QuantileMicroseconds(0.5), 100, 1);
  EXPECT_NEAR(histogram.QuantileMicroseconds(0.99), 100, 1);
  EXPECT_NEAR(histogram.QuantileMicroseconds(0.999), 500, 5);
  EXPECT_NEAR(histogram.QuantileMicroseconds(1), 9000, 90);
}

}  // namespace
}  // namespace hitd::bench
