#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace hitd {

// How many values fell at or below each of some rising bounds.
struct Distribution {
  static constexpr size_t kBounds = 17;

  void Add(uint64_t value) {
    ++counts[std::ranges::lower_bound(bounds, value) - bounds.begin()];
    ++count;
    sum += value;
    max = std::max(max, value);
  }

  // A value that at least `percent` of them do not exceed.
  uint64_t Covering(uint64_t percent) const {
    uint64_t covered = 0;
    for (size_t i = 0; i < kBounds; ++i) {
      covered += counts[i];
      if (covered * 100 >= count * percent) return std::min(bounds[i], max);
    }
    return max;
  }

  std::array<uint64_t, kBounds> bounds;
  std::array<uint64_t, kBounds + 1> counts{};  // Not cumulative. The last is above every bound.
  uint64_t count = 0;
  uint64_t sum = 0;
  uint64_t max = 0;
};

// One entry for each sync of the log.
struct SyncStats {
  Distribution time_us{{50, 100, 200, 500, 1'000, 2'000, 5'000, 10'000, 20'000, 50'000, 100'000,
                        200'000, 500'000, 1'000'000, 2'000'000, 5'000'000, 10'000'000}};
  // Without the syncs that only end a segment.
  Distribution changes{{1, 2, 5, 10, 20, 50, 100, 200, 500, 1'000, 2'000, 5'000, 10'000, 20'000,
                        50'000, 100'000, 200'000}};
};

}  // namespace hitd
