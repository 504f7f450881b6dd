#include "storage/maintenance/salvage.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "storage/encoding/value_coding.h"
#include "storage/fold/replay.h"
#include "storage/maintenance/store_builder.h"
#include "storage/maintenance/table_merge.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

// An unlisted file that is older than a listed one has been merged into others, and could bring
// deleted keys back. A newer one is kept, since the manifest may have lost its end: at worst it
// repeats what other files or the log hold. And with a file missing, any other may stand in for it.
void DropReplaced(std::vector<TableFile>& files) {
  uint64_t newest_listed = 0;
  for (const TableFile& file : files) {
    if (!file.size_bytes) return;
    if (file.listed) newest_listed = file.number;
  }
  std::erase_if(files,
                [&](const TableFile& file) { return !file.listed && file.number < newest_listed; });
}

// A sound file that another release of RocksDB has laid out differently must not be thrown away.
absl::Status ConfirmDamage(const DataFolder& damaged, const Path& path) {
  if (!CheckTableFile(damaged, path).ok()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      path.string() + " is sound, but holds rows that this hit-admin cannot read; upgrade hitd");
}

// Returns the newest state that can be read.
absl::StatusOr<std::optional<TotalsState>> SalvageRows(const DataFolder& damaged,
                                                       std::vector<TableFile> files,
                                                       StoreBuilder& builder,
                                                       const OnLostRows& on_lost,
                                                       const Progress& progress) {
  DropReplaced(files);
  std::optional<TotalsState> state;
  const auto add = [&](std::string_view row, std::string_view bytes) {
    if (IsBlockRow(row)) return builder.AddBlock(row, bytes);
    if (row < kEndOfKeys) {
      Decoder in(bytes);
      return builder.AddRow(row, GetValue(in));
    }
    const absl::StatusOr<TotalsState> decoded = TotalsState::Decode(bytes, damaged.totals_dir());
    if (decoded.ok() && (!state || state->commit_count < decoded->commit_count)) {
      state = *decoded;
      state->history.feed_since.reset();  // It cannot tell of what the repair loses.
      builder.SetCatalog(state->history);
    }
    return absl::IsDataLoss(decoded.status()) ? absl::OkStatus() : decoded.status();
  };
  std::set<Path> lossy_files;
  const auto lose = [&](const LostRows& lost) {
    if (lost.offset) lossy_files.insert(lost.file);
    on_lost(lost);
  };
  HITD_RETURN_IF_ERROR(MergeTables(damaged, files, add, lose, progress));
  for (const Path& path : lossy_files) HITD_RETURN_IF_ERROR(ConfirmDamage(damaged, path));
  return state;
}

class FrameSalvage final : public LogVisitor {
 public:
  FrameSalvage(StoreBuilder& builder, TotalsState& state, const LossListener& listener)
      : builder_(builder), state_(state), listener_(listener) {}

  absl::Status OnFrame(const Frame& frame) override {
    state_.position.sequence = frame.sequence - (frame.is_end_marker() ? 1 : 0);
    const ReplayTarget target{changes_->table, &changes_->history};
    {
      HITD_ASSIGN_OR_RETURN(const TotalsReader base, builder_.totals().Read());
      const absl::Status replayed = ReplayFrame(frame, base, target, state_.censuses);
      if (!absl::IsInvalidArgument(replayed)) HITD_RETURN_IF_ERROR(replayed);
    }
    return target.content_bytes() < StoreBuilder::kStepBytes ? absl::OkStatus() : Flush();
  }

  void OnGap(const LogGap& gap) override { listener_.on_frames(gap); }

  absl::Status Flush() {
    return builder_.AddChanges(std::exchange(changes_, builder_.NewChanges()),
                               state_.position.sequence);
  }

 private:
  StoreBuilder& builder_;
  TotalsState& state_;
  const LossListener& listener_;
  std::unique_ptr<ChangeSet> changes_ = builder_.NewChanges();
};

}  // namespace

absl::StatusOr<Salvaged> Salvage(const DataFolder& damaged, const DataFolder& destination,
                                 const LossListener& listener, const Progress& progress) {
  HITD_ASSIGN_OR_RETURN(const std::optional<StoreId> log_id, FindStoreId(damaged));
  HITD_ASSIGN_OR_RETURN(const TableFiles tables, ListTableFiles(damaged));
  StoreBuilder builder(destination);
  HITD_RETURN_IF_ERROR(builder.Start());
  HITD_ASSIGN_OR_RETURN(const std::optional<TotalsState> found,
                        SalvageRows(damaged, tables.files, builder, listener.on_rows, progress));

  HITD_RETURN_IF_ERROR(builder.CommitRows());

  // An older state only replays more of the log, to the same outcomes.
  TotalsState state =
      found.value_or(TotalsState{log_id.value_or(StoreId()), LogPosition::StartOf(1, 0)});
  const LogPosition start = state.position;
  FrameSalvage frames(builder, state, listener);
  HITD_RETURN_IF_ERROR(WalkLog(damaged, state.store_id, start, frames, progress));
  HITD_RETURN_IF_ERROR(frames.Flush());

  Salvaged salvaged{.had_manifest = tables.has_manifest};
  if (found || state.censuses != Censuses()) salvaged.last_known = state.censuses;
  HITD_ASSIGN_OR_RETURN(salvaged.censuses, builder.Finish(state.position.sequence, progress));
  return salvaged;
}

}  // namespace hitd
