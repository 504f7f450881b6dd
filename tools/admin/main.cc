// The `hit-admin` program: its subcommands, their flags and their help.

#include <cerrno>
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "client/location/socket_location.h"
#include "client/terminal/text.h"
#include "tools/admin/commands.h"

namespace hitd::admin {
namespace {

constexpr int kExitDamage = 1;
constexpr int kExitError = 2;

constexpr char kHelp[] = R"(Examples:
  hit-admin backup --data-dir /var/lib/hitd /backups/hitd-$(date +%F)
  hit-admin verify --data-dir /var/lib/hitd

Run it as the user that runs hitd, or as root.
Exit status: 0 done, 1 verify found damage, 2 any error.)";

constexpr char kBackupHelp[] =
    R"(The backup holds every write that was acknowledged before it began, whether hitd
runs or not. DEST is a data folder: to restore it, start hitd on it or on a copy.)";

constexpr char kVerifyHelp[] =
    R"(Names the file and the offset of each problem. If hitd runs, it is asked to
compact, and the totals are read through a checkpoint.
Exit status: 0 sound, 1 damaged, 2 could not look.)";

constexpr char kDumpLogHelp[] =
    R"(The log holds what has changed since the last compaction. Example:
  hit-admin dump-log --json | jq 'select(.key == "signups")')";

constexpr char kRepairHelp[] =
    R"(Stop hitd first. The damaged files are kept in DIR/damaged-TIME, so the disk needs
room for a second copy of the data. A sound store is left as it is. If a repair
is interrupted, run it again.)";

int Fail(const std::string& message) {
  std::fflush(stdout);
  fmt::print(stderr, "{}: {}\n", kProgram, Printable(message));
  return kExitError;
}

int ExitStatus(absl::Status status) {
  if (status.ok() && std::fflush(stdout) != 0) {
    status = absl::ErrnoToStatus(errno, "cannot write the output");
  }
  return status.ok() ? 0 : Fail(std::string(status.message()));
}

// Absolute, because a backup changes the working folder, and without a closing slash, which would
// make a link pass for the folder that it names.
Path FullPath(const std::string& text) {
  Path path = text.empty() ? Path() : std::filesystem::absolute(text);
  while (path.has_relative_path() && (!path.has_filename() || path.filename() == ".")) {
    path = path.parent_path();
  }
  return path;
}

int Run(int argc, char** argv) {
  std::string data_dir = UserDataDir();
  std::string destination;
  bool as_json = false;

  CLI::App app("Backs up, checks, shows and repairs hitd's data.", kProgram);
  app.footer(kHelp);
  app.set_version_flag("--version", "hit-admin " HITD_VERSION);
  app.require_subcommand(1);
  const auto define = [&](const char* name, const char* summary, const char* help) {
    CLI::App* command = app.add_subcommand(name, summary)->footer(help);
    command->add_option("--data-dir", data_dir, "The folder that hitd runs with")
        ->type_name("DIR")
        ->envname("HITD_DATA_DIR")
        ->capture_default_str();
    return command;
  };
  CLI::App* backup = define("backup", "Copy the data into a new data folder", kBackupHelp);
  backup->add_option("DEST", destination, "A new or empty folder")->type_name("")->required();
  CLI::App* verify = define("verify", "Read everything and report damage", kVerifyHelp);
  CLI::App* dump_log = define("dump-log", "Show the log's frames and records", kDumpLogHelp);
  dump_log->add_flag("--json", as_json, "One JSON object a line");
  define("repair", "Salvage what can be read, and say what was lost", kRepairHelp);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitError;
  }

  const Path store = FullPath(data_dir);
  if (backup->parsed()) {
    if (destination.empty()) return Fail("DEST is empty; give a new folder");
    return ExitStatus(Backup(store, FullPath(destination)));
  }
  if (dump_log->parsed()) return ExitStatus(DumpLog(store, as_json));
  if (!verify->parsed()) return ExitStatus(Repair(store));
  const absl::StatusOr<bool> sound = Verify(store);
  const int status = ExitStatus(sound.status());
  return status == 0 && !*sound ? kExitDamage : status;
}

}  // namespace
}  // namespace hitd::admin

int main(int argc, char** argv) try {
  return hitd::admin::Run(argc, argv);
} catch (const std::exception& error) {
  return hitd::admin::Fail(error.what());
}
