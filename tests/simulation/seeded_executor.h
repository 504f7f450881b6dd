#pragma once

#include <array>
#include <deque>
#include <functional>

#include "storage/executor.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/random.h"
#include "tests/simulation/timeline.h"

namespace hitd::simulation {

// Runs each job's `work`, and later its `done`, at times that the seed picks.
class SeededExecutor final : public Executor {
 public:
  // Short, because the promise of a sync interval rests on a log lane that keeps up.
  static constexpr Duration kMaxLogDelay = std::chrono::milliseconds(4);

  // `after_done` follows each `done`.
  SeededExecutor(Timeline& timeline, Random& random, Journal& journal,
                 std::function<void()> after_done);

  void Submit(Lane lane, std::function<void()> work, std::function<void()> done) override;

  bool IsBusy(Lane lane) const { return lanes_[static_cast<size_t>(lane)].running > 0; }

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  struct LaneState {
    std::string_view activity;
    int width;
    Duration max_delay;
    int running = 0;
    std::deque<Job> waiting;
  };

  void StartWaiting(LaneState& lane);
  void Work(LaneState& lane, const Job& job);
  void Finish(LaneState& lane, const Job& job);

  Timeline& timeline_;
  Random& random_;
  Journal& journal_;
  std::function<void()> after_done_;
  std::array<LaneState, 4> lanes_;
};

}  // namespace hitd::simulation
