#include "storage/query/view.h"

#include <algorithm>
#include <utility>

#include "storage/status_macros.h"

namespace hitd {

View::View(const Source& source, KeyRange range, TotalsReader reader)
    : totals_(&source.totals),
      rules_(&source.rules),
      range_(std::move(range)),
      snapshot_(reader.snapshot()),
      reader_(std::move(reader)),
      state_(snapshot_->state),
      changes_(std::make_unique<ChangeSet>(source.rules.settings)) {}

absl::StatusOr<std::optional<View>> View::Open(
    const Source& source, const KeyRange& range, uint64_t sequence, size_t max_unfolded_bytes,
    const std::shared_ptr<const TotalsSnapshot>& snapshot) {
  // A fold may remove a segment right after the snapshot. The next snapshot then starts further on.
  for (LogPosition tried;;) {
    HITD_ASSIGN_OR_RETURN(TotalsReader reader, snapshot == nullptr ? source.totals.ReadSnapshot()
                                                                   : source.totals.Read(snapshot));
    View view(source, range, std::move(reader));
    const LogPosition start = view.state_.position;
    const uint64_t needed = std::max(sequence, view.state_.history.erased_sequence);
    const ReplayTarget target{view.changes_->table, &view.changes_->history, &range};
    const absl::Status status = ReplayWhile(source.folder, view.reader(), target, view.state_, [&] {
      return view.state_.position.sequence < needed && target.content_bytes() < max_unfolded_bytes;
    });
    if (absl::IsNotFound(status) && std::exchange(tried, start) != start) continue;
    HITD_RETURN_IF_ERROR(status);
    if (view.state_.position.sequence < needed) return std::nullopt;
    view.sorted_ = SortEntries(view.changes_->table);
    return view;
  }
}

absl::Status View::Resume() {
  HITD_ASSIGN_OR_RETURN(reader_, totals_->Read(snapshot_));
  return absl::OkStatus();
}

std::span<const SortedEntry> View::Unfolded(std::string_view first_name) const {
  const auto name_of = [](const SortedEntry& sorted) { return sorted.entry->name(); };
  return {std::ranges::lower_bound(sorted_, first_name, {}, name_of), sorted_.end()};
}

}  // namespace hitd
