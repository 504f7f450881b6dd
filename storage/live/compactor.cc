#include "storage/live/compactor.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/fold/recovery.h"
#include "storage/history/upkeep.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""min;
using std::chrono_literals::operator""s;

constexpr Duration kRetryAfter = 1s;

}  // namespace

Compactor::Compactor(const DataFolder& folder, Totals& totals, GroupCommit& log, Keyspace& keyspace,
                     Executor& executor, const Clock& clock, const CompactionPolicy& policy,
                     const MemoryPlan& memory, HistoryRules rules, uint64_t recovered_bytes)
    : folder_(folder),
      totals_(totals),
      log_(log),
      keyspace_(keyspace),
      executor_(executor),
      clock_(clock),
      policy_(policy),
      memory_(memory),
      rules_(std::move(rules)),
      has_stored_rules_(rules_ == totals.state()->history.rules),
      recovered_sequence_(log.last_sequence()),
      folded_(totals.state().value().position),
      sealed_(log.end()),
      sealed_log_bytes_(recovered_bytes),
      time_(clock, totals.state()->history.trusted_ms),
      keeps_feed_(totals.state()->history.feed_since.has_value()),
      stats_{.totals_bytes = totals.disk_bytes(),
             .history_bytes = totals.state()->history.history_bytes()} {}

uint64_t Compactor::unfolded_log_bytes() const {
  return sealed_log_bytes_ + log_.end().offset - sealed_.offset;
}

bool Compactor::is_too_far_behind() const {
  return unfolded_log_bytes() >= policy_.log_bytes * 3 ||
         unfolded_memory_bytes() >= memory_.max_unfolded_bytes();
}

void Compactor::Request(Done done) {
  waiting_for_next_.push_back(std::move(done));
  due_ = Instant();
}

Instant Compactor::Poll() {
  if (due_ == kNever && log_.last_sequence() > sealed_.sequence && !log_.rotating()) {
    due_ = clock_.Now() + policy_.every;
  }
  if (running_) return kNever;
  if (unfolded_log_bytes() >= policy_.log_bytes ||
      keyspace_.dirtied_bytes() >= memory_.max_unfolded_bytes() / 2) {
    Hurry();
  }
  const Instant next_look = PollRetention();
  if (due_ != kNever && due_ <= clock_.Now()) Start();
  return std::min(due_, next_look);
}

// Old buckets have to leave a store that nobody writes to as well.
Instant Compactor::PollRetention() {
  if (next_look_ == kNever || due_ != kNever) return kNever;
  const Instant now = clock_.Now();
  if (now < next_look_) return next_look_;
  const std::chrono::milliseconds left(next_tending_ms_ - time_.UnixMs());
  if (left.count() <= 0) Hurry();
  // The wall clock may be set meanwhile.
  return next_look_ = now + std::clamp<std::chrono::milliseconds>(left, 1s, 1h);
}

void Compactor::Start() {
  running_ = true;
  due_ = kNever;
  waiting_for_this_ = std::exchange(waiting_for_next_, {});
  // A retry that nobody waits for first folds what is sealed, or segments would pile up.
  const bool retrying = folded_ != sealed_ && waiting_for_this_.empty();
  if (!log_.has_fresh_segment() || (log_.last_sequence() > sealed_.sequence && !retrying)) {
    log_.Rotate([this](const auto& sealed_offset) { Rotated(sealed_offset); });
  } else {
    FoldNextStep();
  }
}

void Compactor::Rotated(const absl::StatusOr<uint64_t>& sealed_offset) {
  if (!sealed_offset.ok()) return Finish(sealed_offset.status());
  sealed_log_bytes_ += *sealed_offset - sealed_.offset;
  sealed_memory_bytes_ += keyspace_.dirtied_bytes();
  sealed_ = log_.end();
  keyspace_.Cut();
  look_after_ = 1s;
  FoldNextStep();
}

void Compactor::FoldNextStep() {
  // It keeps old buckets on the disk, and a host whose shipper is gone would never let go of it.
  if (clock_.Now() > started_ + std::chrono::days(3)) ForgetInheritance();
  const auto result = std::make_shared<StepResult>();
  executor_.Submit(
      Executor::Lane::kFold,
      [this, result, end = sealed_, orders = FoldOrders{rules_, time_.UnixMs(), keeps_feed_},
       keeps_inheritance = wants_inheritance_ && sealed_.sequence == recovered_sequence_] {
        result->status = RunStep(end, orders, keeps_inheritance, *result);
      },
      [this, result] {
        if (!result->status.ok()) return Finish(result->status);
        has_stored_rules_ = true;
        stats_.totals_bytes = result->totals_bytes;
        stats_.history_bytes = result->history_bytes;
        next_tending_ms_ = result->next_tending_ms;
        next_look_ = next_tending_ms_ == INT64_MAX ? kNever : clock_.Now() + look_after_;
        look_after_ = std::min<Duration>(look_after_ * 2, 1min);
        if (result->inheritance != nullptr && wants_inheritance_) {
          inheritance_ = std::move(result->inheritance);
          wants_inheritance_ = false;
        }
        folded_ = result->position;
        if (folded_ != sealed_) return FoldNextStep();
        Finish(absl::OkStatus());
      });
}

absl::Status Compactor::RunStep(const LogPosition& end, const FoldOrders& orders,
                                bool keeps_inheritance, StepResult& result) {
  HITD_RETURN_IF_ERROR(FoldStep(folder_, totals_, end, memory_.fold_bytes, orders));
  const TotalsState& state = totals_.state().value();
  result.position = state.position;
  result.totals_bytes = totals_.disk_bytes();
  result.history_bytes = state.history.history_bytes();
  HITD_ASSIGN_OR_RETURN(result.next_tending_ms, NextTendingMs(state.history));
  if (totals_.has_unfinished_purges()) result.next_tending_ms = 0;
  if (!keeps_inheritance || state.position != end) return absl::OkStatus();
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals_.ReadSnapshot());
  result.inheritance = reader.snapshot();
  return absl::OkStatus();
}

void Compactor::Finish(const absl::Status& status) {
  has_finished_once_ = true;
  running_ = false;
  if (status.ok()) {
    if (!error_.ok()) spdlog::info("compaction works again");
    if (sealed_memory_bytes_ > 0) {
      ++stats_.count;
      stats_.last_time_ms = clock_.UnixMs();
    }
    sealed_log_bytes_ = 0;
    sealed_memory_bytes_ = 0;
    error_ = absl::OkStatus();
  } else {
    const bool first = error_.ok();
    error_ = WithRepairAdvice(status, folder_);
    if (first)
      spdlog::error("compaction failed, and will be retried: {}", std::string(error_.message()));
    ++stats_.failures;
    due_ = waiting_for_next_.empty() ? clock_.Now() + kRetryAfter : Instant();
  }
  for (const Done& done : std::exchange(waiting_for_this_, {})) done(error_);
}

}  // namespace hitd
