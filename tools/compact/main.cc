#include <exception>
#include <string>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "client/location/socket_location.h"
#include "storage/fold/offline_compaction.h"
#include "storage/fold/recovery.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"
#include "tools/access/data_owner.h"

namespace hitd {
namespace {

constexpr int kExitError = 2;

absl::Status Compact(const Path& data_dir) {
  HITD_ASSIGN_OR_RETURN(const Path root, EnterDataFolder(data_dir));
  const DataFolder folder(RealFileSystem(), root);
  return WithData(
      root, "hit-compact",
      [&] {
        return WithRepairAdvice(
            CompactOffline(folder, Clock(), MemoryPlan::For(kDefaultMemoryBytes)), folder);
      },
      [](Client& daemon) { return daemon.Compact(); });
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
