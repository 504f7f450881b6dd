#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "storage/history/run_merge.h"
#include "storage/query/view.h"

namespace hitd {

// Steps, in their order, through the counters of a view that may have history in the runs that are
// wanted or in the unfolded log.
class HistoryCursor {
 public:
  HistoryCursor(const View& view, absl::FunctionRef<bool(const Run&)> is_wanted,
                std::string_view first_name);

  // Then ask status().
  bool done() const { return !has_stored_ && !has_unfolded_; }
  // Good until the cursor moves.
  std::string_view name() const { return name_.view(); }

  // Calls visit(tier, bucket) for this counter's buckets, in no order. A start may come several
  // times. Call it once for each counter, and then Next().
  template <typename Visit>
  void Take(Visit visit) {
    Minute cut = kLastMinute;
    if (has_unfolded_) {
      PrefetchAhead(unfolded_, 0, view_.deltas());
      view_.deltas().Read(*unfolded_.front().entry, change_);
      unfolded_ = unfolded_.subspan(1);
      cut = change_.cut;
      for (const Bucket& bucket : change_.minutes) visit(Run::kFresh, bucket);
      for (const Unit unit : kUnits) {
        for (const Bucket& bucket : change_.restored[unit]) visit(unit, bucket);
      }
    }
    if (!has_stored_) return;
    stored_.Take(name(), [&](const Run& run, const Bucket& bucket) {
      const bool is_void = bucket.start >= cut && (run.tier == Run::kFresh || cut == kFirstMinute);
      if (!is_void) visit(run.tier, bucket);
    });
  }
  void Next();

  // Take() and Next(), giving the counter's buckets in each unit, in order and without zeros.
  void TakeAll(BucketCalendar& calendar, PerUnit<Series>& history);
  // Moves on to the first counter from `name` on.
  void SkipTo(std::string_view name);

  absl::Status status() const { return stored_.status(); }

 private:
  const View& view_;
  RunMerge stored_;
  std::span<const SortedEntry> unfolded_;
  bool has_stored_ = false;
  bool has_unfolded_ = false;
  ByteBuffer name_;
  HistoryChange change_;
};

}  // namespace hitd
