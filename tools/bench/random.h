#pragma once

#include <cstdint>
#include <limits>

namespace hitd::bench {

// SplitMix64: one word of state and about a nanosecond a draw. Usable with standard distributions.
class Random {
 public:
  using result_type = uint64_t;

  explicit Random(uint64_t seed) : state_(seed) {}

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }

  uint64_t operator()() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // A number from 0 to bound - 1, without a division.
  uint32_t Below(uint32_t bound) {
    return static_cast<uint32_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64);
  }

 private:
  uint64_t state_;
};

}  // namespace hitd::bench
