#include "client/location/socket_location.h"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

namespace hitd {
namespace {

using std::filesystem::path;

constexpr char kSocketName[] = "hitd.sock";
constexpr char kSystemSocket[] = "/run/hitd/hitd.sock";
constexpr size_t kPasswdEntryBytes = 16384;

// The XDG specification says to ignore a relative path.
path AbsoluteOrEmpty(const char* text) { return text != nullptr && text[0] == '/' ? text : ""; }

path FolderFromEnvironment(const char* variable) { return AbsoluteOrEmpty(std::getenv(variable)); }

path Home() {
  if (path home = FolderFromEnvironment("HOME"); !home.empty()) return home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, kPasswdEntryBytes> strings{};
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  return found != nullptr ? AbsoluteOrEmpty(found->pw_dir) : path();
}

path InXdgFolder(const char* variable, const path& default_under_home, const path& name) {
  if (const path folder = FolderFromEnvironment(variable); !folder.empty()) return folder / name;
  const path home = Home();
  return home.empty() ? path() : home / default_under_home / name;
}

path StateSocketPath() {
  return InXdgFolder("XDG_STATE_HOME", ".local/state", path("hitd") / kSocketName);
}

}  // namespace

path UserSocketPath() {
  const path runtime = FolderFromEnvironment("XDG_RUNTIME_DIR");
  return runtime.empty() ? StateSocketPath() : runtime / kSocketName;
}

path UserDataDir() { return InXdgFolder("XDG_DATA_HOME", ".local/share", "hitd"); }

std::vector<path> SocketCandidates(const path& chosen) {
  if (!chosen.empty()) return {chosen};
  if (const char* named = std::getenv("HITD_SOCKET"); named != nullptr && named[0] != '\0') {
    return {path(named)};
  }
  // A login has XDG_RUNTIME_DIR and cron has not, yet each must find a daemon the other started.
  const path other = FolderFromEnvironment("XDG_RUNTIME_DIR").empty()
                         ? path("/run/user") / std::to_string(geteuid()) / kSocketName
                         : StateSocketPath();
  std::vector<path> candidates = {UserSocketPath(), other, kSystemSocket};
  std::erase(candidates, path());
  return candidates;
}

}  // namespace hitd
