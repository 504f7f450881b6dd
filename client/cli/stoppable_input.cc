#include "client/cli/stoppable_input.h"

#include <absl/strings/str_cat.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace hitd {
namespace {

constexpr size_t kReadBytes = size_t{128} << 10;

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    // What nohup has ignored must stay so, and a blocked signal would be queued regardless.
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  return signals;
}

std::optional<uint64_t> BytesLeftInFile(int fd) {
  struct stat file = {};
  if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) return std::nullopt;
  return file.st_size - lseek(fd, 0, SEEK_CUR);
}

absl::Status ReadError(int error) {
  return absl::DataLossError(
      absl::StrCat("cannot read stdin: ", std::generic_category().message(error)));
}

}  // namespace

StoppableInput::StoppableInput()
    : buffer_(kReadBytes), total_bytes_(BytesLeftInFile(STDIN_FILENO)) {
  const sigset_t signals = StopSignals();
  signal_fd_ = signalfd(-1, &signals, SFD_CLOEXEC);
  // With no descriptor to tell of them, the signals are better left to end the process at once.
  sigprocmask(SIG_BLOCK, signal_fd_ >= 0 ? &signals : nullptr, &previous_mask_);
}

StoppableInput::~StoppableInput() {
  if (signal_fd_ >= 0) close(signal_fd_);
  sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
}

absl::StatusOr<std::string_view> StoppableInput::Read(
    std::optional<std::chrono::steady_clock::time_point> deadline) {
  while (true) {
    int timeout_ms = -1;
    if (deadline) {
      const auto left = *deadline - std::chrono::steady_clock::now();
      timeout_ms = static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count());
      if (timeout_ms <= 0) return absl::DeadlineExceededError("");
    }
    std::array<pollfd, 2> watched = {
        {{.fd = signal_fd_, .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}}};
    if (poll(watched.data(), watched.size(), timeout_ms) < 0) return ReadError(errno);
    // The signal comes first: Ctrl-C also ends the writer, perhaps in the middle of a line.
    if (watched[0].revents != 0) return absl::CancelledError("stopped by a signal");
    if (watched[1].revents == 0) continue;
    const ssize_t size = read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (size < 0) return ReadError(errno);
    bytes_read_ += size;
    return std::string_view(buffer_.data(), size);
  }
}

}  // namespace hitd
