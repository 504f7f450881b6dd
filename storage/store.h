#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "storage/clock.h"
#include "storage/executor.h"
#include "storage/files/checkpoint.h"
#include "storage/files/data_folder.h"
#include "storage/history/settings.h"
#include "storage/live/compactor.h"
#include "storage/live/evictor.h"
#include "storage/live/exporter.h"
#include "storage/live/keyspace.h"
#include "storage/live/loader.h"
#include "storage/live/reaper.h"
#include "storage/live/scanner.h"
#include "storage/log/group_commit.h"
#include "storage/memory_plan.h"
#include "storage/totals/totals.h"

namespace hitd {

struct StoreOptions {
  std::optional<Duration> sync_interval;  // None: sync before acknowledging.
  CompactionPolicy compaction;
  MemoryPlan memory = MemoryPlan::For(kDefaultMemoryBytes);
  uint64_t values_quota_bytes = uint64_t{4} << 30;
  HistorySettings history;
  std::string timezone;  // Empty for the system's.
};

struct StoreStats {
  uint64_t log_bytes = 0;
  uint64_t log_syncs = 0;
  uint64_t keys_in_memory = 0;
  uint64_t table_bytes = 0;
  uint64_t cold_reads = 0;
  uint64_t evictions = 0;
  uint64_t expired_keys = 0;
  bool warming_up = false;
  bool compacting = false;
  CompactionStats compaction;
};

// An open data folder, driven by one thread in turns. In a turn that thread runs commands:
//
//   1. if a key is not resident, Load() it and come back;
//   2. if the command may write, ask AdmitWrite();
//   3. apply a rule to keyspace();
//   4. hold the reply until acknowledged_sequence() reaches Keyspace::TakeDependency().
//
// Then it calls EndTurn(). Callbacks run on the same thread, and a turn must end after them too.
// The executor must have stopped running jobs before the store is destroyed.
class Store {
 public:
  using Done = std::function<void(const absl::Status&)>;
  enum class Admission { kAdmitted, kWait, kRefused };

  // Creates the store if the folder is new, and recovers it if not. Where it finds damage it
  // changes nothing. The caller holds the folder's DataLock.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const DataFolder& folder,
                                                     const StoreOptions& options,
                                                     Executor& executor, const Clock& clock);

  Keyspace& keyspace() { return keyspace_; }
  const GroupCommit& log() const { return log_; }

  void Load(LoadList keys, Done done) { loader_.Load(std::move(keys), std::move(done)); }
  size_t queued_load_bytes() const { return loader_.queued_bytes(); }

  // Of the latest change. A scan that is given it sees everything so far.
  uint64_t last_sequence() const { return log_.last_sequence(); }
  uint64_t reachable_sequence() const { return scanner_.reachable_sequence(); }
  void Scan(KeyScan scan, Done done) { scanner_.Scan(std::move(scan), std::move(done)); }
  Scanner& scanner() { return scanner_; }
  Exporter& exporter() { return exporter_; }
  const DataFolder& folder() const { return folder_; }
  const HistoryRules& history_rules() const { return compactor_.history_rules(); }
  BucketCalendar& calendar() { return calendar_; }

  // Whether a command that logs at most `record_bytes` may run now. After kWait, ask again once a
  // turn has ended. After kRefused, refusal() says why.
  Admission AdmitWrite(size_t record_bytes) {
    if (log_.frame().size_bytes() + record_bytes <= admitted_frame_bytes_) [[likely]] {
      return Admission::kAdmitted;
    }
    return Reconsider(record_bytes);
  }
  const absl::Status& refusal() const { return refusal_; }

  uint64_t acknowledged_sequence() const { return log_.acknowledged_sequence(); }

  // Once this is an error nothing is acknowledged any more, and the process must exit.
  const absl::Status& failure() const { return log_.failure(); }

  // Calls `done` from a later EndTurn(), once everything so far is on disk.
  void Sync(std::function<void()> done);
  // Calls `done` once everything so far is in the totals.
  void Compact(Done done) { compactor_.Request(std::move(done)); }
  // Compacts, and then links the totals into a new checkpoint.
  void MakeCheckpoint(const std::function<void(absl::StatusOr<Checkpoint>)>& done);

  // Whether EndTurn() would now keep the thread waiting for a quick sync.
  bool WouldSyncInPlace() const { return log_.WouldSyncInPlace(); }

  // Commits the turn's changes and does a slice of upkeep. Returns when the next turn is due, if
  // nothing else causes one.
  Instant EndTurn();

  StoreStats stats() const;

 private:
  struct Recovered;
  // The largest write that has found no room on the disk.
  struct Shortage {
    size_t record_bytes = 0;
    uint64_t since_folds = 0;
  };
  struct SyncWaiter {
    uint64_t sequence;
    std::function<void()> done;
  };

  Store(const DataFolder& folder, const StoreOptions& options, Executor& executor,
        const Clock& clock, Recovered recovered);
  static absl::StatusOr<Recovered> Recover(const DataFolder& folder, const StoreOptions& options,
                                           const Clock& clock);

  Admission Reconsider(size_t record_bytes);
  bool FoldMayMakeRoom(size_t record_bytes);
  Admission WaitForCompaction();
  Admission Refuse(const absl::Status& cause);

  DataFolder folder_;
  Executor& executor_;
  std::unique_ptr<Totals> totals_;
  GroupCommit log_;
  Keyspace keyspace_;
  Loader loader_;
  Evictor evictor_;
  Compactor compactor_;
  Scanner scanner_;
  Exporter exporter_;
  BucketCalendar calendar_;
  Reaper reaper_;

  uint64_t admitted_frame_bytes_ = 0;  // Holds until the turn ends.
  bool writer_waits_ = false;          // For a compaction, as of the last time that it asked.
  Shortage shortage_;
  absl::Status refusal_;
  std::deque<SyncWaiter> sync_waiters_;
};

}  // namespace hitd
