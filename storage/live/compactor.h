#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "storage/clock.h"
#include "storage/executor.h"
#include "storage/fold/fold.h"
#include "storage/live/keyspace.h"
#include "storage/live/trusted_time.h"
#include "storage/log/group_commit.h"
#include "storage/memory_plan.h"
#include "storage/totals/totals.h"

namespace hitd {

struct CompactionPolicy {
  Duration every = std::chrono::seconds(60);
  // A log of this size starts a compaction, and at three times it writers wait.
  uint64_t log_bytes = uint64_t{1} << 30;
};

struct CompactionStats {
  uint64_t count = 0;
  uint64_t failures = 0;
  int64_t last_time_ms = 0;
  uint64_t totals_bytes = 0;
  uint64_t history_bytes = 0;  // The part of that which is history.
};

// Decides when to compact, and does it beside the load: it seals the segment, and then folds in
// steps on the fold's lane. Only the store's thread may call.
class Compactor {
 public:
  using Done = std::function<void(const absl::Status&)>;

  // `recovered_bytes` is the length of the log that was found unfolded.
  Compactor(const DataFolder& folder, Totals& totals, GroupCommit& log, Keyspace& keyspace,
            Executor& executor, const Clock& clock, const CompactionPolicy& policy,
            const MemoryPlan& memory, HistoryRules rules, uint64_t recovered_bytes);

  // They never change, so any thread may read them.
  const HistoryRules& history_rules() const { return rules_; }
  // Until a fold has, no write may come, or hit-compact would judge it by the old rules.
  bool has_stored_rules() const { return has_stored_rules_; }
  // From the next compaction on.
  void KeepFeed(bool keeps_feed) { keeps_feed_ = keeps_feed; }
  // The totals with the log that this start found, and no more. Only if the feed was on then.
  const std::shared_ptr<const TotalsSnapshot>& inheritance() const { return inheritance_; }
  void ForgetInheritance() {
    inheritance_.reset();
    wants_inheritance_ = false;
  }
  bool has_finished_once() const { return has_finished_once_; }
  const LogPosition& folded() const { return folded_; }
  uint64_t folded_sequence() const { return folded_.sequence; }
  uint64_t unfolded_log_bytes() const;
  size_t unfolded_memory_bytes() const { return sealed_memory_bytes_ + keyspace_.dirtied_bytes(); }
  bool has_unfolded_frames() const { return log_.last_sequence() > folded_.sequence; }
  // Writers have to wait, or the log or the memory would grow without bound.
  bool is_too_far_behind() const;
  bool running() const { return running_; }
  // Of the last attempt. After an error the next follows by itself.
  const absl::Status& error() const { return error_; }
  const CompactionStats& stats() const { return stats_; }

  // Compacts as soon as it can, but does not press a disk that has just failed.
  void Hurry() {
    if (error_.ok()) due_ = Instant();
  }
  // Calls `done` once everything so far is folded, or an attempt has failed.
  void Request(Done done);

  // Starts what is due, and returns when to call again.
  Instant Poll();

 private:
  struct StepResult {
    absl::Status status;
    LogPosition position;
    uint64_t totals_bytes = 0;
    uint64_t history_bytes = 0;
    int64_t next_tending_ms = 0;
    std::shared_ptr<const TotalsSnapshot> inheritance;
  };

  void Start();
  void Rotated(const absl::StatusOr<uint64_t>& sealed_offset);
  void FoldNextStep();
  absl::Status RunStep(const LogPosition& end, const FoldOrders& orders, bool keeps_inheritance,
                       StepResult& result);  // On the fold's lane.
  Instant PollRetention();
  void Finish(const absl::Status& status);

  const DataFolder& folder_;
  Totals& totals_;
  GroupCommit& log_;
  Keyspace& keyspace_;
  Executor& executor_;
  const Clock& clock_;
  const CompactionPolicy policy_;
  const MemoryPlan memory_;
  const HistoryRules rules_;
  bool has_stored_rules_;
  const uint64_t recovered_sequence_;
  const Instant started_ = clock_.Now();

  LogPosition folded_;
  LogPosition sealed_;              // The start of the segment that is being written.
  uint64_t sealed_log_bytes_;       // Between the two.
  size_t sealed_memory_bytes_ = 0;  // Of the entries that changed between the two.

  Instant due_{};
  bool running_ = false;
  bool has_finished_once_ = false;
  TrustedTime time_;
  int64_t next_tending_ms_ = INT64_MAX;
  Instant next_look_ = kNever;                     // At whether that time has come.
  Duration look_after_ = std::chrono::seconds(1);  // Grows while a fold finds nothing to do.
  bool keeps_feed_;
  bool wants_inheritance_ = keeps_feed_;
  std::shared_ptr<const TotalsSnapshot> inheritance_;
  absl::Status error_;
  std::vector<Done> waiting_for_this_;
  std::vector<Done> waiting_for_next_;
  CompactionStats stats_;
};

}  // namespace hitd
