#include "storage/query/history_cursor.h"

#include <algorithm>

namespace hitd {
namespace {

std::vector<Run> Select(const View& view, absl::FunctionRef<bool(const Run&)> is_wanted) {
  std::vector<Run> runs;
  if (view.was_flushed()) return runs;
  for (const Run& run : view.state().history.runs) {
    if (run.tier != Run::kFeed && is_wanted(run)) runs.push_back(run);
  }
  return runs;
}

}  // namespace

HistoryCursor::HistoryCursor(const View& view, absl::FunctionRef<bool(const Run&)> is_wanted,
                             std::string_view first_name)
    : view_(view),
      stored_(view.reader(), Select(view, is_wanted),
              std::max<std::string_view>(view.range().prefix, first_name)),
      unfolded_(view.Unfolded(first_name)) {
  Next();
}

void HistoryCursor::Next() {
  has_stored_ = !stored_.done() && view_.range().Holds(stored_.name());
  has_unfolded_ = !unfolded_.empty();
  if (has_stored_ && has_unfolded_) {
    const std::string_view unfolded = unfolded_.front().entry->name();
    has_stored_ = !BytesBefore(unfolded, stored_.name());
    has_unfolded_ = !has_stored_ || SameBytes(unfolded, stored_.name());
  }
  name_.Truncate(0);
  if (!done()) name_.Append(has_stored_ ? stored_.name() : unfolded_.front().entry->name());
}

void HistoryCursor::TakeAll(BucketCalendar& calendar, PerUnit<Series>& history) {
  std::ranges::for_each(history, &Series::clear);
  Take([&](size_t tier, const Bucket& bucket) {
    for (const Unit unit : kUnits) {
      if (tier == unit || tier == Run::kFresh) calendar.AddTo(history[unit], unit, {&bucket, 1});
    }
  });
  Next();
  std::ranges::for_each(history, Combine);
  std::ranges::for_each(history, DropZeros);
}

void HistoryCursor::SkipTo(std::string_view name) {
  if (done() || this->name() >= name) return;
  stored_.SkipTo(name);
  unfolded_ = view_.Unfolded(name);
  Next();
}

}  // namespace hitd
