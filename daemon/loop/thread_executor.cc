#include "daemon/loop/thread_executor.h"

#include <pthread.h>

#include <utility>

namespace hitd::daemon {

ThreadExecutor::ThreadExecutor(uv_loop_t* loop)
    : wake_(loop, this, uv_async_init,
            uv_async_cb{Forward<ThreadExecutor, &ThreadExecutor::RunFinished>}) {
  AddThread(Lane::kLog, "hitd-log");
  AddThread(Lane::kFold, "hitd-fold");
  AddThread(Lane::kQuery, "hitd-query");
  for (int i = 0; i < kLoadsInFlight; ++i) AddThread(Lane::kLoad, "hitd-load");
}

void ThreadExecutor::AddThread(Lane lane, const char* name) {
  threads_.emplace_back([this, lane, name] {
    pthread_setname_np(pthread_self(), name);
    Serve(queues_[static_cast<size_t>(lane)]);
  });
}

void ThreadExecutor::Submit(Lane lane, std::function<void()> work, std::function<void()> done) {
  Queue& queue = queues_[static_cast<size_t>(lane)];
  {
    const std::lock_guard lock(mutex_);
    queue.jobs.push_back({std::move(work), std::move(done)});
  }
  queue.changed.notify_one();
}

void ThreadExecutor::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  for (Queue& queue : queues_) queue.changed.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void ThreadExecutor::Serve(Queue& queue) {
  std::unique_lock lock(mutex_);
  while (true) {
    queue.changed.wait(lock, [&] { return stopping_ || !queue.jobs.empty(); });
    if (stopping_) return;
    Job job = std::move(queue.jobs.front());
    queue.jobs.pop_front();
    lock.unlock();
    job.work();
    lock.lock();
    finished_.push_back(std::move(job));
    lock.unlock();
    uv_async_send(wake_.get());
    lock.lock();
  }
}

// One wake-up may stand for several jobs.
void ThreadExecutor::RunFinished() {
  std::vector<Job> finished;
  {
    const std::lock_guard lock(mutex_);
    finished.swap(finished_);
  }
  for (const Job& job : finished) job.done();
}

}  // namespace hitd::daemon
