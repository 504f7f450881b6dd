#include "tools/access/data_access.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "storage/files/data_folder.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

constexpr auto kRetry = std::chrono::milliseconds(20);
// Far longer than a start takes.
constexpr auto kPatienceWithDaemon = std::chrono::seconds(60);

absl::Status BecomeOwner(const DataFolder& folder) {
  if (geteuid() != 0) return absl::OkStatus();
  // The daemon made these two, whoever made the folder around them.
  struct stat info {};
  if (lstat(folder.log_dir().c_str(), &info) != 0 &&
      lstat(folder.totals_dir().c_str(), &info) != 0) {
    return PathError("find the owner of", folder.root());
  }
  if (info.st_uid == 0) return absl::OkStatus();
  if (setgroups(0, nullptr) != 0 || setgid(info.st_gid) != 0 || setuid(info.st_uid) != 0) {
    return PathError("become the owner of", folder.root());
  }
  return absl::OkStatus();
}

// The lock's text may be that of a daemon that was killed, and its socket another's by now.
absl::StatusOr<Client> ConnectToHolder(const Holder& holder) {
  HITD_ASSIGN_OR_RETURN(Client client, Client::Connect({.socket = holder.socket}));
  HITD_ASSIGN_OR_RETURN(const std::string info, client.Call("INFO", {"server"}));
  if (info.find(fmt::format("\nprocess_id:{}\r", holder.pid)) != std::string::npos) return client;
  return absl::UnavailableError(fmt::format("another server answers on {}", holder.socket));
}

}  // namespace

absl::Status EnterDataFolder(const Path& data_dir) {
  umask(077);
  const DataFolder folder(RealFileSystem(), data_dir);
  HITD_ASSIGN_OR_RETURN(const bool holds_data, folder.HoldsData());
  if (!holds_data) {
    return absl::NotFoundError(fmt::format(
        "{} holds no hitd data; give the --data-dir that hitd runs with", data_dir.string()));
  }
  return BecomeOwner(folder);
}

absl::StatusOr<DataAccess> ReachData(const Path& data_dir, const std::string& program) {
  HITD_ASSIGN_OR_RETURN(DataLock lock, DataLock::Open(data_dir));
  auto deadline = std::chrono::steady_clock::now() + kPatienceWithDaemon;
  for (;; std::this_thread::sleep_for(kRetry)) {
    HITD_ASSIGN_OR_RETURN(const bool acquired, lock.TryAcquire());
    if (acquired) {
      HITD_RETURN_IF_ERROR(lock.Announce(program, ""));
      return DataAccess(std::move(lock));
    }
    const std::optional<Holder> holder = lock.ReadHolder();
    if (!holder || !holder->is_daemon()) {
      deadline = std::chrono::steady_clock::now() + kPatienceWithDaemon;
      continue;
    }
    absl::StatusOr<Client> client = ConnectToHolder(*holder);
    if (client.ok()) return DataAccess(*std::move(client));
    if (absl::IsPermissionDenied(client.status()) || std::chrono::steady_clock::now() > deadline) {
      return absl::UnavailableError(fmt::format("{} is held by {}, which does not answer: {}",
                                                data_dir.string(), holder->Describe(),
                                                std::string(client.status().message())));
    }
  }
}

}  // namespace hitd
