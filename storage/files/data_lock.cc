#include "storage/files/data_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <sstream>
#include <utility>

#include <fmt/format.h>

namespace hitd {
namespace {

// The file keeps one size, so that it can be rewritten on a full disk.
constexpr size_t kFileBytes = 4096;

}  // namespace

std::string Holder::Describe() const { return fmt::format("{} (pid {})", program, pid); }

absl::StatusOr<DataLock> DataLock::Open(const Path& data_dir) {
  Path path = data_dir / "lock";
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file.valid()) return PathError("open", path);
  return DataLock(std::move(file), std::move(path));
}

DataLock::~DataLock() {
  // The text of a holder that has gone misleads nobody for long.
  if (held_ && file_.valid()) Overwrite("").IgnoreError();
}

absl::StatusOr<bool> DataLock::TryAcquire() {
  held_ = flock(file_.get(), LOCK_EX | LOCK_NB) == 0;
  if (!held_ && errno != EWOULDBLOCK) return PathError("lock", path_);
  return held_;
}

absl::Status DataLock::Announce(const std::string& program, const Path& socket) {
  return Overwrite(fmt::format("{}\n{}\n{}\n", program, getpid(), socket.string()));
}

absl::Status DataLock::Overwrite(std::string text) {
  text.resize(kFileBytes, '\n');
  if (pwrite(file_.get(), text.data(), text.size(), 0) < 0) return PathError("write", path_);
  return absl::OkStatus();
}

std::optional<Holder> DataLock::ReadHolder() const {
  std::string text(kFileBytes, '\n');
  if (pread(file_.get(), text.data(), text.size(), 0) < 0) return std::nullopt;
  std::istringstream lines(text);
  Holder holder;
  if (!(lines >> holder.program >> holder.pid)) return std::nullopt;
  std::getline(lines.ignore(), holder.socket);
  return holder;
}

}  // namespace hitd
