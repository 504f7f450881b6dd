#pragma once

#include <chrono>
#include <cstdint>

namespace hitd {

using Duration = std::chrono::nanoseconds;
using Instant = std::chrono::steady_clock::time_point;
inline constexpr Instant kNever = Instant::max();

// The system's clocks; tests override them. Any thread may call.
class Clock {
 public:
  virtual ~Clock() = default;

  // Never jumps. Every timer uses it.
  virtual Instant Now() const { return std::chrono::steady_clock::now(); }

  // May jump either way.
  virtual int64_t UnixMs() const {
    const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
  }
};

}  // namespace hitd
