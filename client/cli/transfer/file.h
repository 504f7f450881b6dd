#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hitd {

// An open descriptor, whose failures name it.
class File {
 public:
  // Takes over `fd`, or reports errno if that is negative.
  static absl::StatusOr<File> Adopt(int fd, std::string name);

  // A private file in $TMPDIR that has no name, and so goes with the process.
  static absl::StatusOr<File> Temporary();

  File(File&& other) noexcept : fd_(std::exchange(other.fd_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&&) = delete;
  ~File();

  // Each returns how many bytes it read, 0 at the end.
  absl::StatusOr<size_t> Read(std::span<char> buffer);
  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const;

  absl::Status Write(std::string_view bytes);

  // For the call that has just set errno.
  absl::Status Failure(std::string_view verb) const;

  int fd() const { return fd_; }

 private:
  File(int fd, std::string name) : fd_(fd), name_(std::move(name)) {}

  int fd_;
  std::string name_;
};

}  // namespace hitd
