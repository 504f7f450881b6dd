#include "tools/bench/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>

namespace hitd::bench {
namespace {

volatile std::sig_atomic_t interrupt_signal = 0;
volatile std::sig_atomic_t running_group = 0;

void OnInterrupt(int signal) {
  interrupt_signal = signal;
  if (running_group != 0) kill(-running_group, SIGKILL);
}

[[noreturn]] void BecomeChild(pid_t parent, char* const* argv, char* const* envp,
                              const char* output) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int fd = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (getppid() == parent && dup2(fd, STDOUT_FILENO) >= 0 && dup2(fd, STDERR_FILENO) >= 0) {
    execve(argv[0], argv, envp);
  }
  std::perror(argv[0]);
  _exit(127);
}

}  // namespace

std::vector<char*> ChildEnvironment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("HITD_")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

std::vector<char*> ArgumentVector(std::vector<std::string>& arguments) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  return argv;
}

void KillProcessOnInterrupt() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, OnInterrupt);
}

int InterruptSignal() { return interrupt_signal; }

absl::StatusOr<std::unique_ptr<Process>> Process::Start(std::vector<std::string> arguments,
                                                        const std::filesystem::path& output) {
  const std::vector<char*> argv = ArgumentVector(arguments);
  const std::vector<char*> envp = ChildEnvironment();

  // Redis forks to rewrite its log. Adopting that child lets the destructor wait for it too.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) return absl::ErrnoToStatus(errno, "cannot start " + arguments[0]);
  if (pid == 0) BecomeChild(parent, argv.data(), envp.data(), output.c_str());

  setpgid(pid, pid);  // The child does so too; either may come first.
  running_group = pid;
  std::unique_ptr<Process> process(new Process(pid));
  if (interrupt_signal != 0) return absl::CancelledError("interrupted");
  return process;
}

Process::~Process() {
  kill(-pid_, SIGKILL);
  running_group = 0;
  while (waitpid(-pid_, nullptr, 0) > 0) {
  }
}

bool Process::HasExited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid != 0;
}

absl::Status Process::Wait() const {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOWAIT) != 0) {
    return absl::ErrnoToStatus(errno, "cannot wait for it");
  }
  if (info.si_code == CLD_EXITED && info.si_status == 0) return absl::OkStatus();
  return absl::UnknownError(fmt::format(
      "it ended with {} {}", info.si_code == CLD_EXITED ? "status" : "signal", info.si_status));
}

absl::Status Process::Stop() const {
  kill(pid_, SIGTERM);
  return Wait();
}

absl::StatusOr<double> Process::MemoryBytes(std::string_view field) const {
  const std::string path = fmt::format("/proc/{}/status", pid_);
  const std::string label = fmt::format("{}:", field);
  std::ifstream status(path);
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == label && status >> kibibytes) return kibibytes * 1024;
  }
  return absl::NotFoundError(fmt::format("{} has no {}", path, field));
}

}  // namespace hitd::bench
