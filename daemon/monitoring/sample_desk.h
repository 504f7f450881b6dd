#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <utility>

#include "daemon/monitoring/sample.h"

namespace hitd::daemon {

// Where scrapers' threads wait for the loop's. Any thread may call.
class SampleDesk {
 public:
  // Blocks for as long as no loop answers.
  Sample Ask() {
    std::unique_lock lock(mutex_);
    std::future<Sample> answer = waiting_.emplace_back().get_future();
    if (wake_) wake_();
    lock.unlock();
    return answer.get();
  }

  // `wake` is called for each question from now on. It may be empty.
  void Attend(std::function<void()> wake) {
    const std::lock_guard lock(mutex_);
    wake_ = std::move(wake);
  }

  bool HasWaiting() {
    const std::lock_guard lock(mutex_);
    return !waiting_.empty();
  }

  // Somebody must be waiting.
  void Answer(Sample sample) {
    const std::lock_guard lock(mutex_);
    waiting_.front().set_value(std::move(sample));
    waiting_.pop_front();
  }

 private:
  std::mutex mutex_;
  std::deque<std::promise<Sample>> waiting_;
  std::function<void()> wake_;
};

}  // namespace hitd::daemon
