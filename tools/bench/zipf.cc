#include "tools/bench/zipf.h"

#include <algorithm>
#include <cmath>

namespace hitd::bench {
namespace {

constexpr uint32_t kBandsPerDoubling = 64;  // At least.

}  // namespace

Zipf::Zipf(uint32_t count) {
  std::vector<double> weights;
  for (uint32_t first = 0; first < count;) {
    const uint32_t width = std::clamp(first / kBandsPerDoubling, 1U, count - first);
    const double middle = first + (width + 1) / 2.0;
    bands_.push_back({first, width});
    weights.push_back(width * std::pow(middle, -kExponent));
    first += width;
  }
  pick_band_ = absl::discrete_distribution<uint32_t>(weights.begin(), weights.end());
}

}  // namespace hitd::bench
