#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "storage/executor.h"
#include "storage/live/compactor.h"
#include "storage/log/group_commit.h"
#include "storage/memory_plan.h"
#include "storage/query/key_reader.h"

namespace hitd {

// Runs scans off the store's thread, one at a time. Only the store's thread may call.
class Scanner {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Scanner(const DataFolder& folder, const Totals& totals, GroupCommit& log, Compactor& compactor,
          Executor& executor, const MemoryPlan& memory)
      : reader_(folder, totals),
        log_(log),
        compactor_(compactor),
        executor_(executor),
        memory_(memory) {}

  // What the scan shows is on disk by the time of `done`.
  void Scan(KeyScan scan, Done done);

  // The latest frame that a scan can see without compacting first. That is the last one, unless
  // the unfolded log is too much to read and remember.
  uint64_t reachable_sequence() const;

  void Poll();

 private:
  struct Request {
    KeyScan scan;
    Done done;
    absl::Status status;
  };

  KeyReader reader_;  // For the jobs alone.
  GroupCommit& log_;
  Compactor& compactor_;
  Executor& executor_;
  const MemoryPlan memory_;

  std::deque<Request> waiting_;
  uint64_t remembered_sequence_ =
      0;  // How far the reader has been asked to read; 0 once it forgot.
};

}  // namespace hitd
