#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

#include "storage/clock.h"

namespace hitd::simulation {

// The same draws from every standard library, which its distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Next() { return engine_(); }
  uint64_t Below(uint64_t bound) { return Next() % bound; }
  uint64_t Between(uint64_t low, uint64_t high) { return low + Below(high - low + 1); }
  bool OneIn(uint64_t count) { return Below(count) == 0; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  // Up to `limit`, with each order of magnitude below it about as likely as the next.
  Duration Delay(Duration limit) {
    constexpr uint64_t kOctaves = 10;
    const uint64_t ceiling = limit.count() >> Below(kOctaves);
    return Duration(Between(ceiling / 2, ceiling));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hitd::simulation
