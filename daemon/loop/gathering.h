#pragma once

#include <chrono>
#include <cstddef>

#include "storage/clock.h"

namespace hitd::daemon {

// Clients that were just answered send their next request within microseconds. A sync that starts
// without them splits the clients in two groups, and each then waits through both syncs. So the
// loop keeps polling for as long as they keep coming. A lone client never waits.
class Gathering {
 public:
  // `writers` is how many clients wait for the sync that is about to start.
  bool ShouldWait(size_t writers, Instant now) {
    if (last_writers_ < 2) return false;
    if (seen_writers_ == 0) deadline_ = now + kMaxWait;
    if (writers > seen_writers_) last_arrival_ = now;
    seen_writers_ = writers;
    return now < last_arrival_ + kMaxGap && now < deadline_;
  }

  void Restart(size_t writers) {
    if (writers > 0) last_writers_ = writers;
    seen_writers_ = 0;
  }

 private:
  static constexpr Duration kMaxGap = std::chrono::microseconds(8);
  static constexpr Duration kMaxWait = std::chrono::microseconds(200);

  size_t last_writers_ = 0;
  size_t seen_writers_ = 0;
  Instant last_arrival_;
  Instant deadline_;
};

}  // namespace hitd::daemon
