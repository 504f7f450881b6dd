#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "storage/executor.h"
#include "storage/live/compactor.h"
#include "storage/live/tail_marks.h"
#include "storage/log/group_commit.h"
#include "storage/memory_plan.h"
#include "storage/query/activity.h"
#include "storage/query/key_reader.h"
#include "storage/query/view.h"

namespace hitd {

// Runs scans and queries off the store's thread, one at a time. What one shows is on disk by the
// time of its `done`. Only the store's thread may call.
class Scanner {
 public:
  using Done = std::function<void(const absl::Status&)>;
  // Runs on another thread. It may take the view, to read it later through Run().
  using Read = std::function<absl::Status(View&)>;

  Scanner(const DataFolder& folder, const Totals& totals, GroupCommit& log, Compactor& compactor,
          Executor& executor, const Clock& clock, const MemoryPlan& memory);

  void Scan(KeyScan scan, Done done);
  // The latest frame that a scan can see without compacting first. That is the last one, unless
  // the unfolded log is too much to read and remember.
  uint64_t reachable_sequence() const;

  // Each of these sees everything so far. The second gives a view that outlasts the opening of the
  // totals at the start, and the third one with nothing unfolded.
  void Query(KeyRange range, Read read, Done done, Cancellation cancellation = {});
  void QueryForLong(KeyRange range, Read read, Done done);
  void QueryFolded(KeyRange range, Read read, Done done);
  void QueryAt(std::shared_ptr<const TotalsSnapshot> snapshot, KeyRange range, Read read,
               Done done);

  // The acknowledged frames of the last `span_ms`, as far as they are unfolded.
  LogTail Tail(int64_t span_ms) const;

  void Run(std::function<absl::Status()> work, Done done, Cancellation cancellation = {});

  void Poll();

 private:
  struct Request {
    uint64_t sequence;
    std::function<absl::Status()> work;
    Done done;
    Cancellation cancellation;
  };
  struct ViewRequest {
    KeyRange range;
    uint64_t sequence;
    Read read;
    Done done;
    size_t max_unfolded_bytes = 0;
    Cancellation cancellation;
    std::shared_ptr<const TotalsSnapshot> snapshot;
  };

  void OnceSynced(Request request);
  void Begin(ViewRequest request);
  void Open(ViewRequest request);
  void OpenAfterFold(ViewRequest request);

  KeyReader reader_;  // For the jobs alone.
  const View::Source source_;
  const StoreId store_id_;
  GroupCommit& log_;
  Compactor& compactor_;
  Executor& executor_;
  const Clock& clock_;
  const MemoryPlan memory_;

  std::deque<Request> waiting_;
  uint64_t remembered_sequence_ =
      0;  // How far the reader has been asked to read, until it forgets.
  TailMarks marks_;
};

}  // namespace hitd
