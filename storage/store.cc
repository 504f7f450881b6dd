#include "storage/store.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/fold/fold.h"
#include "storage/fold/recovery.h"
#include "storage/fold/replay.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

// A frame takes no more commands past this size. One command may make it larger.
constexpr uint64_t kFrameBytes = uint64_t{1} << 20;
constexpr size_t kIdleResizeBuckets = 256;

// A fold is what frees the log, so the log must leave the room that a fold needs.
uint64_t RoomForCompaction(uint64_t log_bytes, uint64_t totals_bytes) {
  constexpr uint64_t kMinBytes = uint64_t{1} << 20;
  constexpr uint64_t kMaxRewriteBytes = uint64_t{512} << 20;
  return kMinBytes + log_bytes * 2 + std::min(totals_bytes, kMaxRewriteBytes);
}

absl::StatusOr<Checkpoint> LinkTotals(const DataFolder& folder, Totals& totals) {
  HITD_ASSIGN_OR_RETURN(Checkpoint checkpoint, Checkpoint::Create(folder));
  HITD_RETURN_IF_ERROR(totals.Checkpoint(checkpoint.folder().totals_dir()));
  return checkpoint;
}

}  // namespace

struct Store::Recovered {
  std::unique_ptr<Totals> totals;
  std::unique_ptr<SegmentWriter> tail;
  std::unique_ptr<MemoryTable> unfolded;
  TotalsState state;  // With the unfolded changes.
  uint64_t unfolded_log_bytes = 0;
  HistoryRules rules;
  BucketCalendar calendar;
};

absl::StatusOr<Store::Recovered> Store::Recover(const DataFolder& folder,
                                                const StoreOptions& options, const Clock& clock) {
  const MemoryPlan& memory = options.memory;
  auto totals = std::make_unique<Totals>(folder, memory.cache_bytes);
  HITD_RETURN_IF_ERROR(CreateIfNew(folder, *totals));
  HITD_ASSIGN_OR_RETURN(const LogExtent extent, Inspect(folder, *totals));
  HITD_RETURN_IF_ERROR(SettleCreation(*totals, extent));

  const Catalog& catalog = totals->state()->history;
  HistoryRules rules = catalog.RulesFor(
      options.history, options.timezone.empty() ? SystemZoneName() : options.timezone,
      MinuteAt(clock.UnixMs()));
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(rules.eras));

  // The log goes back into memory, which is far quicker than folding it before serving.
  TotalsState state = totals->state().value();
  auto unfolded = std::make_unique<MemoryTable>(memory.chunk_bytes);
  HITD_RETURN_IF_ERROR(
      Replay(folder, *totals, extent.end, memory.table_bytes / 4 * 3, {*unfolded}, state));
  HITD_ASSIGN_OR_RETURN(auto tail, SegmentWriter::Recover(folder, state.store_id, extent));
  if (extent.torn_bytes > 0) {
    spdlog::warn("{} ends in {} bytes that a crash left incomplete; they are skipped",
                 folder.SegmentPath(extent.end.segment).string(), extent.torn_bytes);
  }
  if (state.position != extent.end) {
    spdlog::info("the log does not fit in memory; compacting it first");
    unfolded = std::make_unique<MemoryTable>(memory.chunk_bytes);
    const FoldOrders orders{rules, catalog.trusted_ms, catalog.feed_since.has_value()};
    HITD_RETURN_IF_ERROR(Fold(folder, *totals, extent.end, memory.fold_bytes, orders));
    state = totals->state().value();
  }
  return Recovered{std::move(totals),  std::move(tail),  std::move(unfolded), state,
                   extent.frame_bytes, std::move(rules), std::move(calendar)};
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const DataFolder& folder,
                                                   const StoreOptions& options, Executor& executor,
                                                   const Clock& clock) {
  absl::StatusOr<Recovered> recovered = Recover(folder, options, clock);
  if (!recovered.ok()) return WithRepairAdvice(recovered.status(), folder);
  return std::unique_ptr<Store>(new Store(folder, options, executor, clock, *std::move(recovered)));
}

Store::Store(const DataFolder& folder, const StoreOptions& options, Executor& executor,
             const Clock& clock, Recovered recovered)
    : folder_(folder),
      executor_(executor),
      totals_(std::move(recovered.totals)),
      log_(folder_, executor, clock, options.sync_interval, std::move(recovered.tail),
           recovered.state.position),
      keyspace_(std::move(recovered.unfolded), recovered.state.censuses, log_,
                options.values_quota_bytes),
      loader_(*totals_, keyspace_, executor, options.memory.table_bytes),
      evictor_(keyspace_, options.memory.table_bytes),
      compactor_(folder_, *totals_, log_, keyspace_, executor, clock, options.compaction,
                 options.memory, std::move(recovered.rules), recovered.unfolded_log_bytes),
      scanner_(folder_, *totals_, log_, compactor_, executor, clock, options.memory),
      exporter_(scanner_, compactor_, clock),
      calendar_(std::move(recovered.calendar)),
      reaper_(*this, scanner_, clock) {
  loader_.StartWarmUp(compactor_.folded_sequence());
}

Store::Admission Store::Reconsider(size_t record_bytes) {
  const uint64_t frame_bytes = log_.frame().size_bytes() + record_bytes;
  if (!log_.has_fresh_segment() || !compactor_.has_stored_rules() ||
      compactor_.is_too_far_behind()) {
    return WaitForCompaction();
  }
  if (log_.rotating() || (frame_bytes > kFrameBytes && !log_.frame().empty())) {
    return Admission::kWait;
  }
  // A refusal ends when there is new room, and not when a small write fits in what was left.
  const uint64_t wanted_bytes = std::max(frame_bytes, refusal_.ok() ? 0 : log_.room_bytes() + 1);
  const absl::Status reserved =
      log_.Reserve(wanted_bytes, RoomForCompaction(compactor_.unfolded_log_bytes() + frame_bytes,
                                                   compactor_.stats().totals_bytes));
  if (!reserved.ok()) return FoldMayMakeRoom(record_bytes) ? WaitForCompaction() : Refuse(reserved);
  if (record_bytes >= shortage_.record_bytes) shortage_ = {};
  if (!refusal_.ok()) spdlog::info("writes are accepted again");
  refusal_ = absl::OkStatus();
  admitted_frame_bytes_ = std::min(log_.room_bytes(), kFrameBytes);
  return Admission::kAdmitted;
}

// Smaller writes keep the log from ever being empty, so a large one gives up after two folds: the
// one that may have been running, and a whole one.
bool Store::FoldMayMakeRoom(size_t record_bytes) {
  const uint64_t folds = compactor_.stats().count;
  if (record_bytes > shortage_.record_bytes) shortage_ = {record_bytes, folds};
  const bool has_waited =
      record_bytes == shortage_.record_bytes && folds >= shortage_.since_folds + 2;
  if (has_waited) shortage_ = {};
  return compactor_.has_unfolded_frames() && compactor_.error().ok() && !has_waited;
}

Store::Admission Store::WaitForCompaction() {
  if (!compactor_.error().ok()) return Refuse(compactor_.error());
  if (!compactor_.running()) compactor_.Hurry();
  writer_waits_ = true;
  return Admission::kWait;
}

Store::Admission Store::Refuse(const absl::Status& cause) {
  if (refusal_.ok()) spdlog::error("refusing writes: {}", std::string(cause.message()));
  refusal_ = cause;
  return Admission::kRefused;
}

void Store::Sync(std::function<void()> done) {
  log_.RequestSync();
  sync_waiters_.push_back({log_.last_sequence(), std::move(done)});
}

void Store::MakeCheckpoint(const std::function<void(absl::StatusOr<Checkpoint>)>& done) {
  Compact([this, done](const absl::Status& compacted) {
    if (!compacted.ok()) return done(compacted);
    const auto made = std::make_shared<absl::StatusOr<Checkpoint>>();
    executor_.Submit(
        Executor::Lane::kFold, [this, made] { *made = LinkTotals(folder_, *totals_); },
        [done, made] { done(std::move(*made)); });
  });
}

Instant Store::EndTurn() {
  Instant next = reaper_.Poll();
  admitted_frame_bytes_ = 0;
  keyspace_.LogCensuses();
  loader_.Poll(compactor_.folded_sequence());
  next = std::min(next, compactor_.Poll());
  next = std::min(next, log_.Poll());
  scanner_.Poll();
  // The writer asks again after this turn. Should it need another fold, a turn must start that.
  if (std::exchange(writer_waits_, false) && !compactor_.running()) next = Instant();

  const bool evicting = evictor_.RunSlice(loader_.horizon_sequence(compactor_.folded_sequence()));
  if (keyspace_.table().ContinueResize(kIdleResizeBuckets) || evicting) next = Instant();

  // Last, because a waiter may go on to run commands.
  for (size_t count = sync_waiters_.size();
       count > 0 && sync_waiters_.front().sequence <= log_.synced_sequence(); --count) {
    const SyncWaiter waiter = std::move(sync_waiters_.front());
    sync_waiters_.pop_front();
    waiter.done();
    next = Instant();
  }
  return next;
}

StoreStats Store::stats() const {
  return {.log_bytes = compactor_.unfolded_log_bytes(),
          .log_syncs = log_.sync_count(),
          .keys_in_memory = keyspace_.table().size(),
          .table_bytes = keyspace_.table().memory_bytes(),
          .cold_reads = loader_.cold_read_count(),
          .evictions = evictor_.eviction_count(),
          .expired_keys = reaper_.deleted_count(),
          .warming_up = loader_.warming_up(),
          .compacting = compactor_.running(),
          .compaction = compactor_.stats()};
}

}  // namespace hitd
