#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "storage/clock.h"

namespace hitd::simulation {

// Simulated time, and the events that wait for it. Nothing else makes anything happen.
class Timeline final : public Clock {
 public:
  using Event = std::function<void()>;

  Instant Now() const override { return now_; }
  int64_t UnixMs() const override {
    const Duration since_start = now_.time_since_epoch() + wall_error_;
    return kStartMs + std::chrono::floor<std::chrono::milliseconds>(since_start).count();
  }

  void Spend(Duration duration) { now_ += duration; }
  void SetWallError(Duration error) {
    if (std::exchange(wall_error_, error) != error) jumped_at_ = now_;
  }
  Duration wall_error() const { return wall_error_; }
  Instant jumped_at() const { return jumped_at_; }

  void After(Duration delay, Event event) { events_.emplace(now_ + delay, std::move(event)); }
  bool empty() const { return events_.empty(); }
  void Clear() { events_.clear(); }

  // Moves the time to the next event, which the caller runs.
  Event Advance() {
    auto next = events_.extract(events_.begin());
    now_ = std::max(now_, next.key());
    return std::move(next.mapped());
  }

 private:
  static constexpr int64_t kStartMs = 1'700'000'000'000;

  Instant now_{std::chrono::seconds(1)};
  Duration wall_error_{};
  Instant jumped_at_;
  std::multimap<Instant, Event> events_;
};

}  // namespace hitd::simulation
