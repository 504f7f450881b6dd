#pragma once

// "At most N actions in a window". A limit keeps the times of its events, so the window is exact
// and may change between calls.

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include "storage/live/keyspace.h"
#include "storage/rules/calendar.h"

namespace hitd {

struct Limit {
  Key key;
  int64_t max = 0;
  std::variant<int64_t, Period> window;  // A sliding one in milliseconds, or the current period.
};

struct LimitRequest {
  std::span<const Limit> limits;  // No key twice.
  int64_t cost = 1;               // From 1 to the least `max`.
  bool peek = false;              // If so, nothing is written.
  size_t max_value_bytes = SIZE_MAX;
};

struct LimitResult {
  // Anything but the first two means that nothing changed.
  enum class Outcome { kAllowed, kDenied, kNotALimit, kOtherKindOfWindow, kTooManyEvents };

  Outcome outcome;
  int64_t remaining = 0;       // The least of all, after what this call has counted.
  int64_t retry_after_ms = 0;  // When all would allow the same call, if nothing else is counted.
};

// Counts the cost against all the limits, or against none.
LimitResult ApplyLimits(Keyspace& keyspace, const LimitRequest& request);

}  // namespace hitd
