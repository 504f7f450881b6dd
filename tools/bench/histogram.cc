#include "tools/bench/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hitd::bench {
namespace {

// A bucket is named by a value's leading bits and by how many bits follow them.
constexpr int kLeadingBits = 7;
constexpr size_t kBucketsPerShift = size_t{1} << kLeadingBits;
constexpr size_t kShifts = 64 - kLeadingBits + 1;

size_t BucketOf(uint64_t value) {
  const int shift = std::max(static_cast<int>(std::bit_width(value)) - kLeadingBits, 0);
  return shift * kBucketsPerShift + (value >> shift);
}

uint64_t MiddleOf(size_t bucket) {
  const size_t shift = bucket / kBucketsPerShift;
  return ((bucket % kBucketsPerShift) << shift) + (uint64_t{1} << shift) / 2;
}

}  // namespace

Histogram::Histogram() : buckets_(kShifts * kBucketsPerShift) {}

void Histogram::Record(std::chrono::nanoseconds latency, uint64_t times) {
  buckets_[BucketOf(latency.count())] += times;
  count_ += times;
}

double Histogram::QuantileMicroseconds(double fraction) const {
  const auto rank = static_cast<uint64_t>(std::ceil(fraction * static_cast<double>(count_)));
  size_t bucket = 0;
  for (uint64_t seen = buckets_[0]; seen < rank;) seen += buckets_[++bucket];
  return static_cast<double>(MiddleOf(bucket)) / 1000;
}

}  // namespace hitd::bench
