#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <cstdint>
#include <future>
#include <string>

#include "tools/bench/workload.h"

namespace hitd::bench {

// Plain INCRs at a steady rate, from a thread of their own, for as long as this lives. A slow
// server gets the backlog at once. Every other hit is for a busy key, and the rest for any key.
class Arrivals {
 public:
  static constexpr double kHitsPerSecond = 10'000;

  Arrivals(const std::string& socket_path, const KeySpace& keys);
  ~Arrivals() { stopping_ = true; }

  absl::Status Stop();

  // The server has at least the first so many hits, and at most so many.
  uint64_t acknowledged() const { return acknowledged_; }
  uint64_t sent() const { return sent_; }

  static uint32_t KeyOf(uint64_t hit, uint32_t key_count);

 private:
  absl::Status Run(const std::string& socket_path, const KeySpace& keys);

  std::atomic<bool> stopping_ = false;
  std::atomic<uint64_t> acknowledged_ = 0;
  std::atomic<uint64_t> sent_ = 0;
  std::future<absl::Status> thread_;  // Last, so that it is waited for first.
};

}  // namespace hitd::bench
