#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <vector>

#include "tools/bench/server.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

inline constexpr int64_t kHourSeconds = 3600;

// A made-up day in UTC that ends at the current minute. The first thousand keys were hit in every
// minute of it, and each of the others in one to five.
class DayOfHits {
 public:
  static constexpr uint32_t kBusyKeys = 1000;
  static constexpr int64_t kMinuteSeconds = 60;

  DayOfHits(KeySpace keys, uint64_t seed, int64_t now);

  // In rising time.
  std::vector<BucketCount> Minutes(uint32_t key) const;

  // Each key's hits from `from` on.
  std::vector<int64_t> HitsSince(int64_t from) const;

  // hitd gets totals and history, and a peer the totals.
  absl::Status Load(const Server& server) const;

  const KeySpace& keys() const { return keys_; }
  TimeSpan span() const { return span_; }

 private:
  const KeySpace keys_;
  const uint64_t seed_;
  TimeSpan span_;
};

}  // namespace hitd::bench
