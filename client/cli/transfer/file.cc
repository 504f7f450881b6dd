#include "client/cli/transfer/file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace hitd {

absl::StatusOr<File> File::Adopt(int fd, std::string name) {
  File file(fd, std::move(name));
  if (fd < 0) return file.Failure("open");
  return file;
}

absl::StatusOr<File> File::Temporary() {
  const char* variable = std::getenv("TMPDIR");
  const std::string folder = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  const std::string name = fmt::format("a temporary file in {} (TMPDIR chooses)", folder);
  std::string path = folder + "/hit-XXXXXX";
  absl::StatusOr<File> file = Adopt(mkstemp(path.data()), name);
  if (file.ok()) unlink(path.c_str());
  return file;
}

File::~File() {
  if (fd_ >= 0) close(fd_);
}

absl::StatusOr<size_t> File::Read(std::span<char> buffer) {
  const ssize_t size = read(fd_, buffer.data(), buffer.size());
  if (size < 0) return Failure("read");
  return size;
}

absl::StatusOr<size_t> File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  const ssize_t size = pread(fd_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (size < 0) return Failure("read");
  return size;
}

absl::Status File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd_, bytes.data(), bytes.size());
    if (written < 0) return Failure("write to");
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::Failure(std::string_view verb) const {
  const int error = errno;
  return absl::ErrnoToStatus(error, fmt::format("cannot {} {}", verb, name_));
}

}  // namespace hitd
