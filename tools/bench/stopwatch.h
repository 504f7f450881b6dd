#pragma once

#include <chrono>

namespace hitd::bench {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start, Clock::time_point now = Clock::now()) {
  return std::chrono::duration<double>(now - start).count();
}

}  // namespace hitd::bench
