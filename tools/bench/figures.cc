#include "tools/bench/figures.h"

#include <fmt/core.h>

#include <cmath>

#include "client/terminal/quantities.h"

namespace hitd::bench {

std::string Reading::Text() const {
  if (figure.decimals == 0) return FormatCount(std::llround(value));
  return fmt::format("{:.{}f}", value, figure.decimals);
}

Sample SampleOf(const LoadResult& result) {
  return {
      {{.key = "rate", .heading = "requests/s", .more_is_better = true}, result.rate()},
      {{"p50_us", "p50 µs"}, result.latency.QuantileMicroseconds(0.5)},
      {{"p99_us", "p99 µs"}, result.latency.QuantileMicroseconds(0.99)},
      {{"p999_us", "p99.9 µs"}, result.latency.QuantileMicroseconds(0.999)},
  };
}

}  // namespace hitd::bench
