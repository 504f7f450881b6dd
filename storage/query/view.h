#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "storage/fold/change_set.h"
#include "storage/fold/replay.h"
#include "storage/fold/sorted_entries.h"
#include "storage/history/period.h"

namespace hitd {

// A range of keys and their history at one instant: a snapshot of the totals, and what the unfolded
// log adds to it. Any thread may read it, but it changes hands only while it is paused.
class View {
 public:
  struct Source {
    const DataFolder& folder;
    const Totals& totals;
    const HistoryRules& rules;
  };

  // It sees at least frame `sequence`, which must have been written. None if that takes more than
  // `max_unfolded_bytes`. Without `snapshot` it takes a new one.
  static absl::StatusOr<std::optional<View>> Open(
      const Source& source, const KeyRange& range, uint64_t sequence, size_t max_unfolded_bytes,
      const std::shared_ptr<const TotalsSnapshot>& snapshot = nullptr);

  // While it is paused it may not be read, and does not hold up a fold that has to open the totals.
  void Pause() { reader_.reset(); }
  absl::Status Resume();

  const KeyRange& range() const { return range_; }
  const HistoryRules& rules() const { return *rules_; }
  const TotalsReader& reader() const { return *reader_; }
  // With the unfolded changes, except for its catalog.
  const TotalsState& state() const { return state_; }
  uint64_t version() const { return state_.history.VersionAt(state_.position.sequence); }
  // A flush has made the snapshot's part void.
  bool was_flushed() const { return changes_->table.was_cleared(range_.space); }

  PerUnit<Minute> KnownFrom(BucketCalendar& calendar, int64_t now_ms) const {
    return hitd::KnownFrom(state_.history, rules_->settings, calendar, MinuteAt(now_ms));
  }

  // From `first_name` on, in order.
  std::span<const SortedEntry> Unfolded(std::string_view first_name) const;
  const Deltas& deltas() const { return changes_->history; }

 private:
  View(const Source& source, KeyRange range, TotalsReader reader);

  const Totals* totals_;
  const HistoryRules* rules_;
  KeyRange range_;
  std::shared_ptr<const TotalsSnapshot> snapshot_;
  std::optional<TotalsReader> reader_;
  TotalsState state_;
  std::unique_ptr<ChangeSet> changes_;
  std::vector<SortedEntry> sorted_;
};

}  // namespace hitd
