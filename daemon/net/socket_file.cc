#include "daemon/net/socket_file.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <charconv>
#include <climits>
#include <utility>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd::daemon {
namespace {

constexpr size_t kMaxPathBytes = sizeof(sockaddr_un::sun_path) - 1;

Path LockPath(const Path& path) { return path.string() + ".lock"; }

Descriptor NewSocket() {
  return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

// For bind() and connect().
template <typename Call>
int WithAddress(Call call, const Descriptor& socket, const Path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, kMaxPathBytes);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address));
}

absl::Status InUse(const Path& path) {
  return absl::AlreadyExistsError(fmt::format(
      "cannot listen on {}: another server has it; stop that one or pick another --socket",
      path.string()));
}

absl::Status CheckFreeOrStale(const Path& path) {
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0) return absl::OkStatus();
  if (!S_ISSOCK(info.st_mode)) {
    return absl::AlreadyExistsError(
        fmt::format("cannot listen on {}: it exists and is not a socket; pick another --socket",
                    path.string()));
  }
  if (WithAddress(connect, NewSocket(), path) == 0 || errno == EAGAIN) return InUse(path);
  return errno == ECONNREFUSED ? absl::OkStatus() : PathError("listen on", path);
}

absl::StatusOr<Descriptor> Lock(const Path& path) {
  const Path lock_path = LockPath(path);
  while (true) {
    Descriptor lock(open(lock_path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!lock.valid()) return PathError("create", lock_path);
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? InUse(path) : PathError("lock", lock_path);
    }
    struct stat info {};
    if (fstat(lock.get(), &info) != 0) return PathError("lock", lock_path);
    if (info.st_nlink > 0) return lock;  // Or else its last holder has just removed it.
  }
}

absl::StatusOr<std::optional<gid_t>> FindGroup(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (const group* found = getgrnam(name.c_str()); found != nullptr) return found->gr_gid;
  gid_t id = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), id);
  if (error == std::errc() && *end == '\0') return id;
  return absl::NotFoundError(fmt::format("--socket-group: there is no group named '{}'", name));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SocketFile>> SocketFile::Claim(const Path& path, mode_t mode,
                                                              const std::string& group) {
  if (path.native().size() > kMaxPathBytes) {
    return absl::InvalidArgumentError(fmt::format(
        "cannot listen on {}: a socket's path has at most {} bytes; pick a shorter --socket",
        path.string(), kMaxPathBytes));
  }
  HITD_ASSIGN_OR_RETURN(const std::optional<gid_t> group_id, FindGroup(group));
  // The socket's own mode decides who may connect, so a folder made for it lets everyone through.
  const mode_t private_mask = umask(022);
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  umask(private_mask);
  if (error) return PathError("create", path.parent_path(), error.value());

  HITD_ASSIGN_OR_RETURN(Descriptor lock, Lock(path));
  std::unique_ptr<SocketFile> file(new SocketFile(path, std::move(lock), mode, group_id));
  HITD_RETURN_IF_ERROR(CheckFreeOrStale(path));
  return file;
}

SocketFile::SocketFile(Path path, Descriptor lock, mode_t mode, std::optional<gid_t> group)
    : path_(std::move(path)), lock_(std::move(lock)), mode_(mode), group_(group) {}

SocketFile::~SocketFile() {
  if (created_) unlink(path_.c_str());
  unlink(LockPath(path_).c_str());
}

absl::StatusOr<Descriptor> SocketFile::Listen() {
  HITD_RETURN_IF_ERROR(CheckFreeOrStale(path_));
  if (unlink(path_.c_str()) != 0 && errno != ENOENT) return PathError("remove the stale", path_);
  Descriptor socket = NewSocket();
  created_ = socket.valid() && WithAddress(bind, socket, path_) == 0;
  if (!created_) return PathError("listen on", path_);
  if (group_ && lchown(path_.c_str(), static_cast<uid_t>(-1), *group_) != 0) {
    return PathError("set a --socket-group that this user is not in on", path_);
  }
  // The kernel cuts the backlog to its maximum. PHP's connect fails at once if it is full.
  if (chmod(path_.c_str(), mode_) != 0 || listen(socket.get(), INT_MAX) != 0) {
    return PathError("listen on", path_);
  }
  return socket;
}

}  // namespace hitd::daemon
