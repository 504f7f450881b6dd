#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace hitd::bench {

// Latencies in buckets that widen with the value, so that any quantile is right to 1%.
class Histogram {
 public:
  Histogram();

  void Record(std::chrono::nanoseconds latency, uint64_t times);

  // The latency that `fraction` of the records do not exceed. Zero when there are none.
  double QuantileMicroseconds(double fraction) const;

  uint64_t count() const { return count_; }

 private:
  std::vector<uint64_t> buckets_;
  uint64_t count_ = 0;
};

}  // namespace hitd::bench
