#pragma once

#include <absl/random/discrete_distribution.h>

#include <cstdint>
#include <vector>

#include "tools/bench/random.h"

namespace hitd::bench {

// Draws rank r, from 0 to count - 1, with a weight of 1 / (r + 1)^kExponent, in constant time.
//
// A table with an entry per rank would miss the CPU's cache on each draw. So ranks are grouped
// into narrow bands and are equally likely within one, which keeps each weight right to 1%.
class Zipf {
 public:
  static constexpr double kExponent = 0.99;  // As in YCSB.

  explicit Zipf(uint32_t count);

  uint32_t Draw(Random& random) {
    const Band& band = bands_[pick_band_(random)];
    return band.first + random.Below(band.width);
  }

 private:
  struct Band {
    uint32_t first;
    uint32_t width;
  };

  std::vector<Band> bands_;
  absl::discrete_distribution<uint32_t> pick_band_;
};

}  // namespace hitd::bench
