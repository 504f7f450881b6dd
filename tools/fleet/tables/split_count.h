#pragma once

#include <cstdint>

#include "hitd/history.h"
#include "tools/fleet/clickhouse/result.h"

namespace hitd::fleet {

// A count is stored as high * 2^32 + low, so that each half sums without wrapping. ClickHouse 18
// has no 128-bit integer, and takes quadratic time to sort a Decimal.
struct SplitCount {
  explicit SplitCount(WideCount count)
      : high(static_cast<int64_t>(count >> 32)), low(static_cast<uint32_t>(count)) {}

  int64_t high;
  uint32_t low;
};

// Selects a sum, as two columns that order it.
inline constexpr char kSumColumns[] =
    "sum(high) + toInt64(intDiv(sum(low), 4294967296)) AS sum_high, toUInt32(sum(low)) AS sum_low";

inline WideCount ReadSum(Row& row) {
  const WideCount high = row.Signed();
  return high * (int64_t{1} << 32) + row.Unsigned();
}

}  // namespace hitd::fleet
