#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "client/terminal/quantities.h"
#include "storage/maintenance/verifier.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"
#include "tools/access/data_owner.h"
#include "tools/admin/checkpoint_request.h"
#include "tools/admin/commands.h"
#include "tools/admin/console.h"

namespace hitd::admin {
namespace {

std::string Verdict(const Path& data_dir, const Verifier::Summary& summary) {
  if (summary.problems > 0) {
    return fmt::format(
        "found {}; restore a backup, or salvage the rest with: hit-admin repair --data-dir {}",
        FormatCount(static_cast<int64_t>(summary.problems), "problem"), data_dir.string());
  }
  return fmt::format("no damage: read {} of log, and {} in {} of totals",
                     FormatCount(static_cast<int64_t>(summary.frames), "frame"),
                     FormatCount(static_cast<int64_t>(summary.keys), "key"),
                     FormatBytes(summary.table_bytes));
}

}  // namespace

absl::StatusOr<bool> Verify(const Path& data_dir) {
  HITD_ASSIGN_OR_RETURN(const Path root, EnterDataFolder(data_dir));
  const DataFolder store(RealFileSystem(), root);
  Console console;
  std::optional<Checkpoint> checkpoint;
  Verifier verifier(
      [&](const std::string& line) {
        console.Say(checkpoint ? NamingStoreFiles(line, *checkpoint, store) : line);
      },
      console.progress());

  const auto through_daemon = [&](Client& daemon) {
    // First, because making a checkpoint folds the log away.
    HITD_RETURN_IF_ERROR(verifier.VerifyLiveLog(store));
    // No fold gets past damage.
    if (verifier.summary().problems > 0) {
      console.Say("the totals were not read; stop hitd to verify them too");
      return absl::OkStatus();
    }
    absl::StatusOr<Checkpoint> made = RequestCheckpoint(store, daemon);
    if (!made.ok()) return verifier.Note(made.status());
    checkpoint = *std::move(made);
    return absl::OkStatus();
  };
  HITD_RETURN_IF_ERROR(WithData(
      store.root(), kProgram, [&] { return verifier.VerifyStore(store); }, through_daemon));
  if (checkpoint) {
    const absl::Status read = verifier.VerifyCheckpoint(checkpoint->folder());
    checkpoint->Remove();
    HITD_RETURN_IF_ERROR(read);
  }
  console.Say(Verdict(data_dir, verifier.summary()));
  return verifier.summary().problems == 0;
}

}  // namespace hitd::admin
