#pragma once

#include <atomic>
#include <functional>
#include <memory>

namespace hitd {

// Any thread may raise it, to say that some work is no longer wanted. Null never is.
using Cancellation = std::shared_ptr<const std::atomic<bool>>;

// How the store gets slow work off its own thread. The daemon runs it on threads, and the
// simulation in a seeded order.
class Executor {
 public:
  // A job never waits behind one of another lane.
  enum class Lane { kLog, kFold, kLoad, kQuery };
  static constexpr int kLoadsInFlight = 2;  // The other lanes run one job at a time.

  virtual ~Executor() = default;

  // Runs `work` on any thread, and then `done` on the store's. Neither runs inside this call.
  virtual void Submit(Lane lane, std::function<void()> work, std::function<void()> done) = 0;
};

}  // namespace hitd
