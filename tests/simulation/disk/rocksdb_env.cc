#include "tests/simulation/disk/rocksdb_env.h"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <vector>

#include <rocksdb/env.h>
#include <rocksdb/system_clock.h>

#include "tests/simulation/disk/rocksdb_file_system.h"

namespace hitd::simulation {
namespace {

class SleeplessClock final : public rocksdb::SystemClockWrapper {
 public:
  explicit SleeplessClock(const Timeline& timeline)
      : SystemClockWrapper(rocksdb::SystemClock::Default()), timeline_(timeline) {}

  const char* Name() const override { return "SleeplessClock"; }
  void SleepForMicroseconds(int /*micros*/) override {}
  rocksdb::Status GetCurrentTime(int64_t* unix_time) override {
    *unix_time = timeline_.UnixMs() / 1000;
    return rocksdb::Status::OK();
  }

 private:
  const Timeline& timeline_;
};

class SeededEnv;
thread_local SeededEnv* env_of_this_thread = nullptr;

class SeededEnv final : public rocksdb::EnvWrapper {
 public:
  SeededEnv(FakeDisk& disk, Timeline& timeline, Random& random, Journal& journal)
      : SeededEnv(MakeRocksDbFileSystem(disk, sync_undone_by_), timeline, random, journal) {}
  ~SeededEnv() override { env_of_this_thread = nullptr; }

  void Schedule(void (*run)(void*), void* argument, Priority priority, void* tag,
                void (*cancel)(void*)) override {
    constexpr Duration kMaxDelay = std::chrono::seconds(1);
    jobs_.push_back({++job_count_, run, cancel, argument, tag, priority});
    timeline_.After(random_.Delay(kMaxDelay), [this, number = job_count_] {
      const auto job = std::ranges::find(jobs_, number, &Job::number);
      if (job != jobs_.end()) Run(job);
    });
  }

  int UnSchedule(void* tag, Priority priority) override {
    return static_cast<int>(std::erase_if(jobs_, [&](const Job& job) {
      if (job.tag != tag || job.priority != priority) return false;
      if (job.cancel != nullptr) job.cancel(job.argument);
      return true;
    }));
  }

  void SetBackgroundThreads(int /*count*/, Priority /*priority*/) override {}
  void IncBackgroundThreadsIfNeeded(int /*count*/, Priority /*priority*/) override {}
  int GetBackgroundThreads(Priority priority) override {
    return priority == HIGH || priority == LOW ? 1 : 0;
  }

  // It goes into each table file, whose size must be the same on every machine.
  rocksdb::Status GetHostName(char* name, uint64_t size_bytes) override {
    std::snprintf(name, size_bytes, "simulation");
    return rocksdb::Status::OK();
  }

  void RunAnyJob() {
    if (jobs_.empty()) {
      std::fputs("RocksDB waits for a background job, and has scheduled none\n", stderr);
      std::abort();
    }
    Run(jobs_.begin() + static_cast<ptrdiff_t>(random_.Below(jobs_.size())));
  }

 private:
  struct Job {
    uint64_t number;
    void (*run)(void*);
    void (*cancel)(void*);
    void* argument;
    void* tag;
    Priority priority;
  };

  SeededEnv(const std::shared_ptr<rocksdb::FileSystem>& files, Timeline& timeline, Random& random,
            Journal& journal)
      : EnvWrapper(rocksdb::NewCompositeEnv(files)),
        timeline_(timeline),
        random_(random),
        journal_(journal) {
    file_system_ = files;
    system_clock_ = std::make_shared<SleeplessClock>(timeline);
    env_of_this_thread = this;
  }

  void Run(std::vector<Job>::iterator position) {
    const Job job = *position;
    jobs_.erase(position);
    const bool is_flush = job.priority == HIGH;
    // The flush of a new store's first state is no fold.
    const bool is_fold = is_flush && journal_.activity() != "creation";
    if (is_fold) journal_.Count("fold steps in " + std::string(journal_.activity()));
    if (!is_flush) journal_.Count("RocksDB's compactions");

    const Journal::Activity activity(journal_,
                                     is_flush ? "RocksDB's flush" : "RocksDB's compaction");
    sync_undone_by_ = is_fold ? Sabotage::kFoldSyncs : Sabotage::kNone;
    job.run(job.argument);
    sync_undone_by_ = Sabotage::kNone;
  }

  Timeline& timeline_;
  Random& random_;
  Journal& journal_;
  std::vector<Job> jobs_;
  uint64_t job_count_ = 0;
  Sabotage sync_undone_by_ = Sabotage::kNone;
};

// A database's mutex is on the heap. That of RocksDB's timer, which has a real thread, is not.
bool IsStatic(const void* address) {
  Dl_info library;
  return dladdr(address, &library) != 0;
}

}  // namespace

std::shared_ptr<rocksdb::Env> MakeRocksDbEnv(FakeDisk& disk, Timeline& timeline, Random& random,
                                             Journal& journal) {
  return std::make_shared<SeededEnv>(disk, timeline, random, journal);
}

}  // namespace hitd::simulation

// Takes the place of the C library's function, because rocksdb::Env has no hook for a wait. Where
// RocksDB would sleep until a background job ends, the job runs now, and the wait returns as any
// may: without a signal.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  auto* env = hitd::simulation::env_of_this_thread;
  if (env == nullptr || hitd::simulation::IsStatic(mutex)) {
    const timespec never{.tv_sec = std::numeric_limits<time_t>::max()};
    return pthread_cond_timedwait(condition, mutex, &never);
  }
  pthread_mutex_unlock(mutex);
  env->RunAnyJob();
  return pthread_mutex_lock(mutex);
}
