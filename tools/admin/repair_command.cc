#include <fstream>
#include <string>

#include <fmt/format.h>

#include "client/terminal/quantities.h"
#include "client/terminal/text.h"
#include "storage/clock.h"
#include "storage/files/descriptor.h"
#include "storage/maintenance/repair_draft.h"
#include "storage/maintenance/row_scan.h"
#include "storage/maintenance/salvage.h"
#include "storage/maintenance/verifier.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"
#include "tools/access/data_owner.h"
#include "tools/admin/commands.h"
#include "tools/admin/console.h"
#include "tools/admin/wording.h"

namespace hitd::admin {
namespace {

std::string DescribeRow(std::string_view row) {
  if (row.empty()) return "the first";
  if (row >= kEndOfKeys) return "the last";
  return DescribeKey(static_cast<Space>(row[0]), row.substr(1));
}

std::string DescribeLoss(const LostRows& lost) {
  return fmt::format("may be lost: the values that {} held{}, of keys from {} to {}{}",
                     lost.file.filename().string(),
                     lost.offset ? fmt::format(" at offset {}", *lost.offset) : "",
                     DescribeRow(lost.from_row), DescribeRow(lost.to_row),
                     lost.to_row >= kEndOfKeys ? ", and history" : "");
}

// Writes the new store, and the story of what it lacks.
absl::Status WriteDraft(const DataFolder& store, const RepairDraft& draft,
                        const Progress& progress) {
  std::ofstream report(draft.report);
  bool has_loss = false;
  const auto tell_loss = [&](const std::string& line) {
    report << Printable(line) << '\n';
    has_loss = true;
  };
  const LossListener listener{
      [&](const LostRows& lost) { tell_loss(DescribeLoss(lost)); },
      [&](const LogGap& gap) { tell_loss("lost from the log: " + DescribeGap(gap)); }};
  HITD_ASSIGN_OR_RETURN(const Salvaged salvaged,
                        Salvage(store, draft.new_store, listener, progress));

  for (size_t database = 0; salvaged.last_known && database < kDatabaseCount; ++database) {
    const uint64_t now = salvaged.censuses[database].keys;
    const uint64_t before = (*salvaged.last_known)[database].keys;
    if (now == before) continue;
    tell_loss(fmt::format("database {} has {}, and had {} at its last known count", database,
                          FormatCount(static_cast<int64_t>(now), "key"),
                          FormatCount(static_cast<int64_t>(before))));
  }
  report << (has_loss ? "A key whose last change is lost has an earlier value or none, and is back "
                        "if that change deleted it. Every other key is exact.\n"
                        "History lacks the increments that are lost, and shows 0 in their place.\n"
                      : "No loss was found.\n");
  if (!salvaged.had_manifest) {
    report << "The database's list of its files was unreadable, so a file may be missing or out of "
              "date without a sign.\n";
  }
  report << "salvaged " << FormatCount(static_cast<int64_t>(KeyCount(salvaged.censuses)), "key")
         << '\n';
  report.close();
  return report ? absl::OkStatus() : PathError("write", draft.report);
}

absl::Status Install(const DataFolder& store, Console& console) {
  HITD_ASSIGN_OR_RETURN(const Path kept, RepairDraft::Install(store, Clock().UnixMs()));
  std::ifstream report(kept / RepairDraft::kReportName);
  for (std::string line; std::getline(report, line);) console.Say(line);
  console.Say(
      fmt::format("repaired; the damaged files and this report are kept in {}", kept.string()));
  return absl::OkStatus();
}

absl::Status RepairAlone(const DataFolder& store) {
  Console console;
  if (RepairDraft::IsCommitted(store)) return Install(store, console);

  Verifier verifier([&](const std::string& line) { console.Say(line); }, console.progress());
  HITD_RETURN_IF_ERROR(verifier.VerifyStore(store));
  if (verifier.summary().problems == 0) {
    console.Say("no damage: nothing to repair");
    return RepairDraft::Discard(store);
  }

  HITD_ASSIGN_OR_RETURN(const RepairDraft draft, RepairDraft::Begin(store));
  if (absl::Status written = WriteDraft(store, draft, console.progress()); !written.ok()) {
    RepairDraft::Discard(store).IgnoreError();  // The next try begins with that, too.
    return written;
  }
  HITD_RETURN_IF_ERROR(RepairDraft::Commit(store));
  return Install(store, console);
}

}  // namespace

absl::Status Repair(const Path& data_dir) {
  HITD_ASSIGN_OR_RETURN(const Path root, EnterDataFolder(data_dir));
  const DataFolder store(RealFileSystem(), root);
  return WithData(
      store.root(), kProgram, [&] { return RepairAlone(store); },
      [&](Client& daemon) {
        return absl::FailedPreconditionError(
            fmt::format("cannot repair {}: hitd is serving it on {}; stop hitd first",
                        store.root().string(), daemon.socket().string()));
      });
}

}  // namespace hitd::admin
