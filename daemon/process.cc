#include "daemon/process.h"

#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "storage/status_macros.h"
#include "storage/totals/totals.h"

namespace hitd::daemon {
namespace {

constexpr size_t kOwnDescriptors = Totals::kMaxOpenFiles + 64;
constexpr auto kLockRetry = std::chrono::milliseconds(10);
// A daemon that was just killed keeps its lock until the kernel has freed its memory.
constexpr int kTriesAgainstDaemon = 100;

// Each new folder's name is synced too, or a power cut could take the whole store with it.
absl::Status MakeFolders(const Path& path) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) return absl::OkStatus();
  HITD_RETURN_IF_ERROR(MakeFolders(path.parent_path()));
  HITD_RETURN_IF_ERROR(RealFileSystem().MakeDirectory(path));
  return RealFileSystem().SyncDirectory(path.parent_path());
}

}  // namespace

void PrepareProcess() {
  umask(077);
  std::signal(SIGPIPE, SIG_IGN);
  // Left to itself, glibc raises this after a large free, and then keeps what a fold has used.
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
}

absl::StatusOr<size_t> FitConnections(size_t wanted) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::clamp<rlim_t>(wanted + kOwnDescriptors, limit.rlim_cur, limit.rlim_max);
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur <= kOwnDescriptors) {
    return absl::FailedPreconditionError(
        fmt::format("the limit of {} open files is too low; raise it above {} with ulimit -n",
                    limit.rlim_cur, kOwnDescriptors));
  }
  const size_t fitting = std::min<size_t>(wanted, limit.rlim_cur - kOwnDescriptors);
  if (fitting < wanted) {
    spdlog::warn("the limit of {} open files allows {} connections; raise it with ulimit -n",
                 limit.rlim_cur, fitting);
  }
  return fitting;
}

absl::StatusOr<DataLock> LockDataFolder(const Path& data_dir, const Path& socket) {
  HITD_RETURN_IF_ERROR(MakeFolders(data_dir));
  HITD_ASSIGN_OR_RETURN(DataLock lock, DataLock::Open(data_dir));
  pid_t awaited = 0;
  for (int tries_against_daemon = 0;; std::this_thread::sleep_for(kLockRetry)) {
    HITD_ASSIGN_OR_RETURN(const bool acquired, lock.TryAcquire());
    if (acquired) break;
    const std::optional<Holder> holder = lock.ReadHolder();
    if (!holder) continue;
    tries_against_daemon = holder->is_daemon() ? tries_against_daemon + 1 : 0;
    if (tries_against_daemon == kTriesAgainstDaemon) {
      return absl::AlreadyExistsError(
          fmt::format("cannot open {}: held by {}; stop it or pick another --data-dir",
                      data_dir.string(), holder->Describe()));
    }
    if (!holder->is_daemon() && std::exchange(awaited, holder->pid) != holder->pid) {
      spdlog::info("waiting for {} to finish with {}", holder->Describe(), data_dir.string());
    }
  }
  HITD_RETURN_IF_ERROR(lock.Announce("hitd", socket));
  return lock;
}

}  // namespace hitd::daemon
