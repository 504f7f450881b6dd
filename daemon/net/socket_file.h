#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "storage/files/descriptor.h"
#include "storage/files/file_system.h"

namespace hitd::daemon {

// The right to a socket's path, held through a lock file beside it.
class SocketFile {
 public:
  // Fails if a server listens there or is about to. `group` may be empty.
  static absl::StatusOr<std::unique_ptr<SocketFile>> Claim(const Path& path, mode_t mode,
                                                           const std::string& group);

  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;
  ~SocketFile();

  const Path& path() const { return path_; }

  // Creates the socket, in place of a stale one. Nobody can connect before it has its mode.
  absl::StatusOr<Descriptor> Listen();

 private:
  SocketFile(Path path, Descriptor lock, mode_t mode, std::optional<gid_t> group);

  Path path_;
  Descriptor lock_;
  mode_t mode_;
  std::optional<gid_t> group_;
  bool created_ = false;
};

}  // namespace hitd::daemon
