#pragma once

#include <absl/status/statusor.h>
#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hitd::bench {

// Without hitd's variables, which would change its settings behind the report's back.
std::vector<char*> ChildEnvironment();

// Points into `arguments`.
std::vector<char*> ArgumentVector(std::vector<std::string>& arguments);

// Makes SIGINT, SIGTERM and SIGHUP kill the running Process and refuse new ones. Whatever was using
// it then fails, so the program unwinds and cleans up as it does after any other error.
void KillProcessOnInterrupt();

// The signal that interrupted this program, or 0.
int InterruptSignal();

// A child process that, with its own children, dies with this object. The kernel kills it if this
// program dies first. For the main thread only, and one at a time.
class Process {
 public:
  // `arguments[0]` is the program's path. Its stdout and stderr go to the file `output`.
  static absl::StatusOr<std::unique_ptr<Process>> Start(std::vector<std::string> arguments,
                                                        const std::filesystem::path& output);

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool HasExited() const;

  // Waits for the process to end. Fails unless its exit status is 0.
  absl::Status Wait() const;

  // Sends SIGTERM, then waits.
  absl::Status Stop() const;

  // A size from /proc/PID/status, such as "VmRSS".
  absl::StatusOr<double> MemoryBytes(std::string_view field) const;

 private:
  explicit Process(pid_t pid) : pid_(pid) {}

  pid_t pid_;  // Reaped only by the destructor, so that no other process can get the number.
};

}  // namespace hitd::bench
