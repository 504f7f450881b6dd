#include "storage/fold/fold.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "storage/files/checkpoint.h"
#include "storage/fold/commit.h"
#include "storage/fold/replay.h"
#include "storage/history/upkeep.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

// How large the content of one step's changes may grow, if the step has `memory_bytes` in all.
size_t ContentLimit(size_t memory_bytes) { return memory_bytes * 2 / 5; }
size_t BatchLimit(size_t memory_bytes) { return memory_bytes / 4; }

// Returns whether that is worth a commit of its own.
bool Obey(const FoldOrders& orders, TotalsState& state) {
  Catalog& catalog = state.history;
  const bool has_news =
      catalog.rules != orders.rules || catalog.feed_since.has_value() != orders.keeps_feed;
  // Fresh minutes may now fall into other hours and days than those that the feed has told of.
  if (catalog.feed_since && catalog.rules.eras != orders.rules.eras) {
    ++catalog.zone_changes;
    catalog.feed_since.reset();
  }
  catalog.rules = orders.rules;
  catalog.trusted_ms = orders.trusted_ms;
  // A clock that was long ahead must not leave the future unknown.
  for (Minute& until : catalog.dropped_until) {
    if (orders.trusted_ms != 0) until = std::min(until, MinuteAt(orders.trusted_ms));
  }
  if (!orders.keeps_feed) catalog.feed_since.reset();
  if (orders.keeps_feed && !catalog.feed_since) {
    catalog.feed_since = catalog.VersionAt(state.position.sequence);
  }
  return has_news;
}

}  // namespace

absl::Status FoldStep(const DataFolder& folder, Totals& totals, const LogPosition& end,
                      size_t memory_bytes, const std::optional<FoldOrders>& orders) {
  // Their links cost no space until a fold lets RocksDB replace the files.
  Checkpoint::Sweep(folder);
  HITD_RETURN_IF_ERROR(totals.OpenForWriting());
  totals.FinishPurges();
  HITD_RETURN_IF_ERROR(DiscardDrafts(totals));
  TotalsState state = totals.state().value();
  if ((orders && Obey(*orders, state)) || state.position != end) {
    auto changes = std::make_unique<ChangeSet>(state.history.rules.settings);
    HITD_RETURN_IF_ERROR(Replay(folder, totals, end, ContentLimit(memory_bytes),
                                {changes->table, &changes->history}, state));
    HITD_RETURN_IF_ERROR(CommitChanges(totals, std::move(changes), state.position.sequence,
                                       BatchLimit(memory_bytes), state));
  }
  HITD_RETURN_IF_ERROR(folder.RemoveSegmentsBelow(state.position.segment));
  HITD_ASSIGN_OR_RETURN(const uint64_t free_bytes, folder.files().FreeBytes(folder.totals_dir()));
  return Tend(totals, state.history.trusted_ms, BatchLimit(memory_bytes), free_bytes);
}

absl::Status Fold(const DataFolder& folder, Totals& totals, const LogPosition& end,
                  size_t memory_bytes, const std::optional<FoldOrders>& orders) {
  do {
    HITD_RETURN_IF_ERROR(FoldStep(folder, totals, end, memory_bytes, orders));
  } while (totals.state()->position != end);
  return absl::OkStatus();
}

}  // namespace hitd
