#include <exception>
#include <string>
#include <variant>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "client/location/socket_location.h"
#include "storage/fold/offline_compaction.h"
#include "storage/fold/recovery.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"

namespace hitd {
namespace {

constexpr int kExitError = 2;
constexpr int kAttempts = 3;

absl::Status Compact(const Path& data_dir) {
  HITD_RETURN_IF_ERROR(EnterDataFolder(data_dir));
  for (int attempt = 1;; ++attempt) {
    HITD_ASSIGN_OR_RETURN(DataAccess access, ReachData(data_dir, "hit-compact"));
    if (std::holds_alternative<DataLock>(access)) {
      const DataFolder folder(RealFileSystem(), data_dir);
      return WithRepairAdvice(CompactOffline(folder, Clock(), MemoryPlan::For(kDefaultMemoryBytes)),
                              folder);
    }
    // A daemon that goes away meanwhile leaves the job to whoever has the folder next.
    absl::Status status = std::get<Client>(access).Compact();
    if (!(absl::IsUnknown(status) || absl::IsUnavailable(status)) || attempt == kAttempts)
      return status;
  }
}

int Fail(const std::string& message) {
  fmt::print(stderr, "hit-compact: {}\n", message);
  return kExitError;
}

}  // namespace
}  // namespace hitd

int main(int argc, char** argv) try {
  std::string data_dir = hitd::UserDataDir();
  CLI::App app(
      "Compacts hitd's log into its totals: through the daemon if one runs, and by itself if not.\n"
      "Silent on success, and safe to run at any time.",
      "hit-compact");
  app.set_version_flag("--version", "hit-compact " HITD_VERSION);
  app.add_option("--data-dir", data_dir, "The folder that hitd runs with")
      ->type_name("DIR")
      ->envname("HITD_DATA_DIR")
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : hitd::kExitError;
  }
  const absl::Status status = hitd::Compact(data_dir);
  return status.ok() ? 0 : hitd::Fail(std::string(status.message()));
} catch (const std::exception& error) {
  return hitd::Fail(error.what());
}
