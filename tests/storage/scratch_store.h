#pragma once

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>

#include "storage/clock.h"
#include "storage/executor.h"
#include "storage/files/data_folder.h"

namespace hitd {

class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(folder.root()); }

  const DataFolder folder{RealFileSystem(), Make()};

 private:
  static Path Make() {
    std::string path = std::filesystem::temp_directory_path() / "hitd-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) std::abort();
    return path;
  }
};

class ManualClock final : public Clock {
 public:
  Instant Now() const override { return Instant(std::chrono::hours(1)) + elapsed; }
  int64_t UnixMs() const override {
    return 1'800'000'000'000 +
           std::chrono::floor<std::chrono::milliseconds>(elapsed + jump).count();
  }

  Duration elapsed{};
  Duration jump{};  // Of the wall clock alone.
};

// Runs jobs only when the test says so.
class ManualExecutor final : public Executor {
 public:
  void Submit(Lane lane, std::function<void()> work, std::function<void()> done) override {
    (lane == Lane::kFold ? folds_ : others_).emplace_back(std::move(work), std::move(done));
  }

  // Returns whether there was one.
  bool RunOne() {
    auto& jobs = others_.empty() && !folds_stuck ? folds_ : others_;
    if (jobs.empty()) return false;
    const auto [work, done] = std::move(jobs.front());
    jobs.pop_front();
    work();
    done();
    return true;
  }

  bool folds_stuck = false;

 private:
  std::deque<std::pair<std::function<void()>, std::function<void()>>> folds_, others_;
};

}  // namespace hitd
