#include "tests/simulation/seeded_executor.h"

#include <utility>

namespace hitd::simulation {

using std::chrono_literals::operator""ms;

SeededExecutor::SeededExecutor(Timeline& timeline, Random& random, Journal& journal,
                               std::function<void()> after_done)
    : timeline_(timeline),
      random_(random),
      journal_(journal),
      after_done_(std::move(after_done)),
      lanes_{{{"a log job", 1, kMaxLogDelay},
              {"a fold", 1, random.Pick({1ms, 10ms, 300ms})},
              {"a load", kLoadsInFlight, random.Pick({1ms, 100ms, 1000ms})},
              {"a scan", 1, random.Pick({1ms, 30ms, 500ms})}}} {}

void SeededExecutor::Submit(Lane lane, std::function<void()> work, std::function<void()> done) {
  LaneState& state = lanes_[static_cast<size_t>(lane)];
  state.waiting.push_back({std::move(work), std::move(done)});
  if (lane == Lane::kFold && state.running > 0) journal_.Count("fold steps after the first");
  StartWaiting(state);
}

void SeededExecutor::StartWaiting(LaneState& lane) {
  for (; lane.running < lane.width && !lane.waiting.empty(); lane.waiting.pop_front()) {
    ++lane.running;
    timeline_.After(random_.Delay(lane.max_delay),
                    [this, &lane, job = std::move(lane.waiting.front())] { Work(lane, job); });
  }
}

void SeededExecutor::Work(LaneState& lane, const Job& job) {
  const Journal::Activity activity(journal_, lane.activity);
  journal_.Step("work");
  if (&lane == &lanes_[static_cast<size_t>(Lane::kQuery)] && IsBusy(Lane::kFold)) {
    journal_.Count("scans beside a fold");
  }
  job.work();
  timeline_.After(random_.Delay(lane.max_delay), [this, &lane, job] { Finish(lane, job); });
}

void SeededExecutor::Finish(LaneState& lane, const Job& job) {
  journal_.Step("done with", lane.activity);
  job.done();
  --lane.running;
  StartWaiting(lane);
  after_done_();
}

}  // namespace hitd::simulation
