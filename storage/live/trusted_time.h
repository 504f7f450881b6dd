#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>

#include "storage/clock.h"

namespace hitd {

// The wall clock, for decisions that cannot be taken back. One that leaps ahead may be a mistake,
// so each leap counts only once it has lasted an hour.
class TrustedTime {
 public:
  explicit TrustedTime(const Clock& clock)
      : clock_(clock), offset_ms_(clock.UnixMs() - ElapsedMs()) {}

  // The time since `last_trusted_ms`, in which nobody watched the clock, counts as a leap.
  TrustedTime(const Clock& clock, int64_t last_trusted_ms) : TrustedTime(clock) {
    jumped_at_ms_ = ElapsedMs();
    if (last_trusted_ms != 0) offset_ms_ = std::min(offset_ms_, last_trusted_ms - jumped_at_ms_);
  }

  int64_t UnixMs() {
    constexpr int64_t kDriftMs = 1000;
    constexpr int64_t kProbationMs = int64_t{3600} * 1000;
    const int64_t wall_ms = clock_.UnixMs();
    const int64_t elapsed_ms = ElapsedMs();
    const int64_t seen_offset_ms = wall_ms - elapsed_ms;
    if (std::abs(seen_offset_ms - seen_offset_ms_) > kDriftMs) jumped_at_ms_ = elapsed_ms;
    seen_offset_ms_ = seen_offset_ms;
    if (seen_offset_ms > offset_ms_ + kDriftMs && elapsed_ms - jumped_at_ms_ < kProbationMs) {
      return elapsed_ms + offset_ms_;
    }
    offset_ms_ = seen_offset_ms;
    return wall_ms;
  }

 private:
  int64_t ElapsedMs() const {
    return std::chrono::floor<std::chrono::milliseconds>(clock_.Now().time_since_epoch()).count();
  }

  const Clock& clock_;
  int64_t offset_ms_;
  int64_t seen_offset_ms_ = offset_ms_;  // At the latest call, trusted or not.
  int64_t jumped_at_ms_ = 0;
};

}  // namespace hitd
