#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "storage/files/descriptor.h"
#include "storage/files/file_system.h"

namespace hitd {

struct Holder {
  bool is_daemon() const { return !socket.empty(); }
  std::string Describe() const;  // "hitd (pid 412)"

  std::string program;
  pid_t pid = 0;
  std::string socket;  // Set by a daemon that serves, or is about to. Anyone else will leave soon.
};

// Keeps a data folder to one process, and tells the others who that is. RocksDB's own lock will
// not do: it is lost when its holder opens and closes the file.
class DataLock {
 public:
  static absl::StatusOr<DataLock> Open(const Path& data_dir);

  DataLock(DataLock&&) = default;
  ~DataLock();

  // Never waits. False if another process has the lock.
  absl::StatusOr<bool> TryAcquire();

  // Needs the lock. An empty `socket` tells the others to wait for their turn.
  absl::Status Announce(const std::string& program, const Path& socket);

  // Nobody between a holder's TryAcquire() and Announce(), or for that moment one that was killed.
  std::optional<Holder> ReadHolder() const;

 private:
  DataLock(Descriptor file, Path path) : file_(std::move(file)), path_(std::move(path)) {}
  absl::Status Overwrite(std::string text);

  Descriptor file_;
  Path path_;
  bool held_ = false;
};

}  // namespace hitd
