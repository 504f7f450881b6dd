#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hitd {

// Reads stdin, and holds SIGINT, SIGTERM and SIGHUP back for as long as it lives, so that its owner
// can finish up. A signal that came meanwhile ends the process when this is destroyed, which is
// what a shell or a service manager expects to see.
class StoppableInput {
 public:
  StoppableInput();
  StoppableInput(const StoppableInput&) = delete;
  StoppableInput& operator=(const StoppableInput&) = delete;
  ~StoppableInput();

  // Returns the next bytes, valid until the next call; none at the end of the input. Fails with
  // kDeadlineExceeded if `deadline` passes first, and with kCancelled once a signal has come.
  absl::StatusOr<std::string_view> Read(
      std::optional<std::chrono::steady_clock::time_point> deadline);

  uint64_t bytes_read() const { return bytes_read_; }

  // How much there was to read at the start, if stdin is a file.
  std::optional<uint64_t> total_bytes() const { return total_bytes_; }

 private:
  sigset_t previous_mask_{};
  int signal_fd_ = -1;
  std::vector<char> buffer_;
  uint64_t bytes_read_ = 0;
  std::optional<uint64_t> total_bytes_;
};

}  // namespace hitd
