#include "tools/access/data_access.h"

#include <chrono>
#include <optional>
#include <thread>
#include <utility>
#include <variant>

#include <fmt/format.h>

#include "storage/files/data_lock.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

constexpr auto kRetry = std::chrono::milliseconds(20);
// Far longer than a start takes.
constexpr auto kPatienceWithDaemon = std::chrono::seconds(60);
constexpr int kAttempts = 3;

using DataAccess = std::variant<DataLock, Client>;

// The lock's text may be that of a daemon that was killed, and its socket another's by now.
absl::StatusOr<Client> ConnectToHolder(const Holder& holder) {
  HITD_ASSIGN_OR_RETURN(Client client, Client::Connect({.socket = holder.socket}));
  HITD_ASSIGN_OR_RETURN(const std::string info, client.Call("INFO", {"server"}));
  if (info.find(fmt::format("\nprocess_id:{}\r", holder.pid)) != std::string::npos) return client;
  return absl::UnavailableError(fmt::format("another server answers on {}", holder.socket));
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

}  // namespace

absl::Status WithData(const Path& data_dir, const std::string& program,
                      absl::FunctionRef<absl::Status()> alone,
                      absl::FunctionRef<absl::Status(Client&)> through_daemon) {
  for (int attempt = 1;; ++attempt) {
    HITD_ASSIGN_OR_RETURN(DataAccess access, ReachData(data_dir, program));
    if (std::holds_alternative<DataLock>(access)) return alone();
    absl::Status status = through_daemon(std::get<Client>(access));
    const bool daemon_left = absl::IsUnknown(status) || absl::IsUnavailable(status);
    if (!daemon_left || attempt == kAttempts) return status;
  }
}

}  // namespace hitd
