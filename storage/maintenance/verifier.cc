#include "storage/maintenance/verifier.h"

#include <fmt/format.h>

#include "storage/fold/recovery.h"
#include "storage/history/run_merge.h"
#include "storage/maintenance/row_scan.h"
#include "storage/maintenance/table_reader.h"
#include "storage/status_macros.h"

namespace hitd {

namespace {

absl::Status ReadAllHistory(const Totals& totals) {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals.Read());
  for (const Run& run : totals.state()->history.runs) {
    RunMerge counters(reader, {&run, 1}, "");
    while (!counters.done()) {
      counters.Take(std::string(counters.name()), [](const Run&, const Bucket&) {});
    }
    HITD_RETURN_IF_ERROR(counters.status());
  }
  return absl::OkStatus();
}

}  // namespace

class Verifier::LogJudge final : public LogVisitor {
 public:
  LogJudge(Verifier& verifier, const DataFolder& store, bool is_live)
      : verifier_(verifier), store_(store), is_live_(is_live) {}

  absl::Status OnFrame(const Frame& frame) override {
    if (!frame.is_end_marker()) ++verifier_.summary_.frames;
    return absl::OkStatus();
  }

  void OnDamage(const absl::Status& damage) override {
    verifier_.Damage(std::string(damage.message()));
  }

  void OnTear(const LogPosition& end, uint64_t torn_bytes) override {
    if (is_live_) return;  // A frame is being written.
    verifier_.say_(fmt::format(
        "{} has a torn tail at offset {}: {} bytes that a crash left incomplete. That is not "
        "damage, and hitd skips them",
        store_.SegmentPath(end.segment).string(), end.offset, torn_bytes));
  }

 private:
  Verifier& verifier_;
  const DataFolder& store_;
  bool is_live_;
};

absl::Status Verifier::VerifyStore(const DataFolder& store) {
  Totals totals(store, kToolCacheBytes);
  const absl::Status verdict = Inspect(store, totals).status();
  if (!absl::IsDataLoss(verdict)) HITD_RETURN_IF_ERROR(verdict);
  // With the totals open, the verdict is on the log, of which the walk says more.
  HITD_RETURN_IF_ERROR(VerifyTotals(store, totals, totals.state() ? absl::OkStatus() : verdict));
  return VerifyLog(store, totals.state(), false);
}

absl::Status Verifier::VerifyLiveLog(const DataFolder& store) {
  return VerifyLog(store, std::nullopt, true);
}

absl::Status Verifier::VerifyCheckpoint(const DataFolder& checkpoint) {
  Totals totals(checkpoint, kToolCacheBytes);
  return VerifyTotals(checkpoint, totals, OpenCheckpoint(checkpoint, totals));
}

absl::Status Verifier::Note(const absl::Status& status) {
  if (!absl::IsDataLoss(status)) return status;
  Damage(std::string(status.message()));
  return absl::OkStatus();
}

absl::Status Verifier::VerifyTotals(const DataFolder& folder, const Totals& totals,
                                    const absl::Status& opened) {
  HITD_ASSIGN_OR_RETURN(TableFiles tables, ListTableFiles(folder));
  // A file that the manifest does not list was being written or removed when hitd stopped.
  std::erase_if(tables.files,
                [&](const TableFile& file) { return tables.has_manifest && !file.listed; });
  if (!tables.has_manifest) HITD_RETURN_IF_ERROR(Note(opened));

  const uint64_t earlier_problems = summary_.problems;
  uint64_t total_bytes = 0;
  for (const TableFile& file : tables.files) total_bytes += file.size_bytes.value_or(0);
  for (const TableFile& file : tables.files) {
    progress_("Checking the totals", summary_.table_bytes, total_bytes);
    HITD_RETURN_IF_ERROR(VerifyTable(folder, file));
    summary_.table_bytes += file.size_bytes.value_or(0);
  }
  // Past a broken file, the rest would only tell of it again.
  if (!tables.has_manifest || summary_.problems > earlier_problems) return absl::OkStatus();
  if (!opened.ok()) return Note(opened);
  HITD_RETURN_IF_ERROR(Note(VerifyCensuses(folder, totals)));
  return Note(ReadAllHistory(totals));
}

absl::Status Verifier::VerifyTable(const DataFolder& folder, const TableFile& file) {
  if (!file.size_bytes) {
    Damage(fmt::format("{} is missing", file.path.string()));
    return absl::OkStatus();
  }
  absl::Status checked = CheckTableFile(folder, file.path);
  if (!absl::IsDataLoss(checked)) return checked;

  // RocksDB stops at the first bad block.
  bool told = false;
  const OnLostRows tell = [&](const LostRows& lost) {
    Damage(fmt::format("{} is damaged at offset {}: rows are unreadable", file.path.string(),
                       lost.offset.value_or(0)));
    told = true;
  };
  HITD_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(folder, file));
  for (bool has_more = true; has_more;) {
    HITD_ASSIGN_OR_RETURN(has_more, reader.Next(tell));
  }
  return told ? absl::OkStatus() : Note(checked);
}

absl::Status Verifier::VerifyCensuses(const DataFolder& folder, const Totals& totals) {
  HITD_ASSIGN_OR_RETURN(const Censuses counted, CountRows(totals, progress_));
  summary_.keys = KeyCount(counted);
  for (size_t database = 0; database < counted.size(); ++database) {
    const Census& found = counted[database];
    const Census& stated = totals.state()->censuses[database];
    if (found == stated) continue;
    const auto describe = [](const Census& census) {
      return fmt::format("{} keys, {} of them expiring, and {} bytes of values", census.keys,
                         census.expiring_keys, census.value_bytes);
    };
    Damage(fmt::format(
        "{} is damaged: {} has {}, and its census says {}", folder.totals_dir().string(),
        database < kDatabaseCount ? fmt::format("database {}", database)
                                  : fmt::format("the space of {}s", OwnKeyName(database)),
        describe(found), describe(stated)));
  }
  return absl::OkStatus();
}

absl::Status Verifier::VerifyLog(const DataFolder& store, const std::optional<TotalsState>& state,
                                 bool is_live) {
  LogJudge judge(*this, store, is_live);
  if (state) return WalkLog(store, state->store_id, state->position, judge, progress_);
  HITD_ASSIGN_OR_RETURN(const std::optional<StoreId> store_id, FindStoreId(store));
  return WalkLog(store, store_id.value_or(StoreId()), std::nullopt, judge, progress_);
}

void Verifier::Damage(const std::string& problem) {
  ++summary_.problems;
  say_(problem);
}

}  // namespace hitd
