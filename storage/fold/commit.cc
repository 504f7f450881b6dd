#include "storage/fold/commit.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "storage/fold/sorted_entries.h"
#include "storage/history/cuts.h"
#include "storage/history/run_writer.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

void ClearSpaces(const MemoryTable& table, uint64_t last_sequence, Catalog& catalog,
                 TotalsBatch& batch) {
  for (Space space = 0; space < kSpaceCount; ++space) {
    if (table.was_cleared(space)) batch.Clear(RowOf(space, ""), RowAfterPrefix(RowOf(space, "")));
  }
  if (!table.was_cleared(kHistoryDatabase)) return;
  if (!catalog.runs.empty()) batch.Clear(kBlockRowPrefix, kEndOfRows);
  catalog.runs.clear();
  if (catalog.feed_since) catalog.feed_since = catalog.VersionAt(last_sequence);
}

std::vector<Cut> CutsOf(const ChangeSet& changes, std::span<const SortedEntry> entries) {
  std::vector<Cut> cuts;
  if (!changes.history.has_cuts()) return cuts;
  HistoryChange change;
  for (size_t i = 0; i < entries.size() && entries[i].entry->space == kHistoryDatabase; ++i) {
    PrefetchAhead(entries, i, changes.history);
    changes.history.Read(*entries[i].entry, change);
    if (change.cut != kLastMinute) cuts.push_back({entries[i].entry->name(), change.cut});
  }
  return cuts;
}

// One erasure may rewrite a block of every run, so those of the old runs cannot wait in one batch.
// That is safe: the log holds the erasure until the step is whole, and doing it again changes
// nothing.
absl::Status CutStoredRuns(Totals& totals, std::span<Cut> cuts, uint64_t last_sequence,
                           size_t batch_bytes, Catalog& catalog, TotalsBatch& batch) {
  if (cuts.empty()) return absl::OkStatus();
  std::vector<Cut*> all;
  std::vector<Cut*> erasures;
  for (Cut& cut : cuts) {
    all.push_back(&cut);
    if (cut.from == kFirstMinute) erasures.push_back(&cut);
  }
  const Minute earliest = std::ranges::min(cuts, {}, &Cut::from).from;
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals.Read());
  const auto commit_if_large = [&] {
    if (batch.size_bytes() < batch_bytes) return absl::OkStatus();
    TotalsState before = totals.state().value();
    before.history.erased_sequence = std::max(before.history.erased_sequence, last_sequence);
    return totals.Commit(batch, before);
  };
  for (Run& run : catalog.runs) {
    if (run.tier >= Run::kFresh) continue;
    HITD_RETURN_IF_ERROR(ApplyCuts(reader, erasures, run, batch, commit_if_large));
  }
  for (Run& run : catalog.runs) {
    if (run.tier != Run::kFresh || run.last < earliest) continue;
    HITD_RETURN_IF_ERROR(ApplyCuts(reader, all, run, batch, absl::OkStatus));
  }
  std::erase_if(catalog.runs, [](const Run& run) { return run.size_bytes == 0; });
  return absl::OkStatus();
}

// Writes the new runs of one step.
class NewRuns {
 public:
  NewRuns(Catalog& catalog, TotalsBatch& batch, std::span<const Cut> cuts, uint64_t last_sequence)
      : fresh_(catalog, batch, {.base = catalog.open_minute}),
        restored_(catalog, batch),
        cuts_(cuts) {
    const Run feed{.tier = Run::kFeed,
                   .base = catalog.open_minute,
                   .version = catalog.VersionAt(last_sequence)};
    if (catalog.feed_since) feed_.emplace(catalog, batch, feed);
  }

  void Add(std::string_view name, HistoryChange& change) {
    if (feed_) AddToFeed(name, change);
    DropZeros(change.minutes);
    if (!change.minutes.empty()) fresh_.Add(name, change.minutes);
    if (!change.replaces()) return;
    for (const Unit unit : kUnits) restored_.Add(name, unit, change.restored[unit]);
  }

  void Finish() {
    fresh_.Finish();
    restored_.Finish();
    if (feed_) feed_->Finish();
  }

 private:
  void AddToFeed(std::string_view name, const HistoryChange& change) {
    changed_.clear();
    for (const Bucket& bucket : change.minutes) changed_.push_back({bucket.start});
    if (change.replaces()) changed_ = {{kFirstMinute}};
    if (!cuts_.empty() && cuts_.front().name == name) {
      for (const Minute minute : cuts_.front().taken_back) changed_.push_back({minute});
      cuts_ = cuts_.subspan(1);
      Combine(changed_);
    }
    feed_->Add(name, changed_);
  }

  RunWriter fresh_;
  UnitWriters restored_;
  std::optional<RunWriter> feed_;
  std::span<const Cut> cuts_;  // Of the names still to come.
  Series changed_;
};

}  // namespace

absl::Status CommitChanges(Totals& totals, std::unique_ptr<ChangeSet> changes,
                           uint64_t last_sequence, size_t batch_bytes, TotalsState& state) {
  Catalog& catalog = state.history;
  TotalsBatch batch(changes->table.content_bytes());
  {
    const std::vector<SortedEntry> entries = SortEntries(changes->table);
    std::vector<Cut> cuts;
    if (!changes->table.was_cleared(kHistoryDatabase)) cuts = CutsOf(*changes, entries);
    HITD_RETURN_IF_ERROR(CutStoredRuns(totals, cuts, last_sequence, batch_bytes, catalog, batch));
    ClearSpaces(changes->table, last_sequence, catalog, batch);
    catalog.open_minute = changes->history.open_minute().value_or(catalog.open_minute);

    NewRuns runs(catalog, batch, cuts, last_sequence);
    HistoryChange change;
    for (size_t i = 0; i < entries.size(); ++i) {
      PrefetchAhead(entries, i, changes->history);
      const Entry& entry = *entries[i].entry;
      batch.Set(entry.space, entry.name(), entry.value());
      if (entry.space != kHistoryDatabase) continue;
      changes->history.Read(entry, change);
      runs.Add(entry.name(), change);
    }
    runs.Finish();
  }
  changes.reset();
  return totals.Commit(batch, state);
}

}  // namespace hitd
