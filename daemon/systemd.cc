#include "daemon/systemd.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <systemd/sd-daemon.h>

#include "storage/status_macros.h"

namespace hitd::daemon {
namespace {

// Only a file has a mode, and that is all the access control there is.
absl::StatusOr<Path> PathOfListener(int fd) {
  sockaddr_un address{};
  socklen_t size = sizeof(address);
  if (sd_is_socket(fd, AF_UNIX, SOCK_STREAM, /*listening=*/1) <= 0 ||
      getsockname(fd, reinterpret_cast<sockaddr*>(&address), &size) != 0 ||
      address.sun_path[0] == '\0') {
    return absl::InvalidArgumentError(
        fmt::format("inherited descriptor {} is not a listening Unix socket with a path; the "
                    "socket unit needs ListenStream=/PATH and Accept=no",
                    fd));
  }
  return std::string(address.sun_path, strnlen(address.sun_path, sizeof(address.sun_path)));
}

}  // namespace

absl::StatusOr<std::vector<ListeningSocket>> InheritSockets() {
  char** names = nullptr;
  const int count = sd_listen_fds_with_names(/*unset_environment=*/1, &names);
  if (count < 0) return absl::ErrnoToStatus(-count, "cannot take the sockets in LISTEN_FDS");
  std::vector<ListeningSocket> sockets;
  for (char* name : std::span(names, count)) {
    sockets.push_back(
        {.descriptor = Descriptor(SD_LISTEN_FDS_START + static_cast<int>(sockets.size())),
         .protocol = std::strcmp(name, "memcached") == 0 ? Protocol::kMemcached : Protocol::kRedis,
         .is_inherited = true});
    std::free(name);
  }
  std::free(static_cast<void*>(names));
  for (ListeningSocket& socket : sockets) {
    const int fd = socket.descriptor.get();
    HITD_ASSIGN_OR_RETURN(socket.path, PathOfListener(fd));
    if (fcntl(fd, F_SETFL, O_NONBLOCK) != 0) return PathError("listen on", socket.path);
  }
  return sockets;
}

void ReportStarting(const std::string& doing) { sd_notifyf(0, "STATUS=%s", doing.c_str()); }

void ReportReady() { sd_notify(0, "READY=1\nSTATUS=Serving"); }

void ReportStopping() {
  sd_notify(0, "STOPPING=1\nSTATUS=Answering what was sent, and compacting");
}

}  // namespace hitd::daemon
