#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace hitd::wire {

// The pauses between tries: short at first, since a restart takes milliseconds.
class Backoff {
 public:
  std::chrono::milliseconds Next() { return std::exchange(next_, std::min(2 * next_, kLongest)); }

 private:
  static constexpr std::chrono::milliseconds kLongest{100};

  std::chrono::milliseconds next_{1};
};

}  // namespace hitd::wire
