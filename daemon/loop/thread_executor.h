#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "daemon/loop/handle.h"
#include "storage/executor.h"

namespace hitd::daemon {

// Gives each lane its own threads, which libuv's one pool cannot promise. Only the loop's thread
// may call.
class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(uv_loop_t* loop);
  ~ThreadExecutor() override { Stop(); }

  void Submit(Lane lane, std::function<void()> work, std::function<void()> done) override;

  // Waits for the jobs that are running. The others never start.
  void Stop();

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  struct Queue {
    std::deque<Job> jobs;
    std::condition_variable changed;
  };

  void AddThread(Lane lane, const char* name);
  void Serve(Queue& queue);
  void RunFinished();

  Handle<uv_async_t> wake_;
  std::mutex mutex_;
  std::array<Queue, 4> queues_;
  std::vector<Job> finished_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace hitd::daemon
