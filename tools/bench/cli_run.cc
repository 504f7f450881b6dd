#include "tools/bench/cli_run.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "storage/status_macros.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {

absl::StatusOr<CliRun> RunCli(const Server& server, const std::vector<std::string>& arguments,
                              const std::filesystem::path& input) {
  HITD_ASSIGN_OR_RETURN(std::vector<std::string> words, server.Cli(arguments));
  const std::vector<char*> argv = ArgumentVector(words);
  const std::vector<char*> envp = ChildEnvironment();
  const std::filesystem::path output = server.PathOf("cli-output");
  const std::filesystem::path errors = server.PathOf("cli-errors");
  // Truncating them would be timed, and can wait for the disk.
  std::filesystem::remove(output);
  std::filesystem::remove(errors);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);

  // Unlike fork, this takes no longer for all the memory that the benchmark holds.
  const Clock::time_point start = Clock::now();
  pid_t pid = 0;
  const int error = posix_spawn(&pid, argv[0], &files, nullptr, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start " + words[0]);
  int status = -1;
  waitpid(pid, &status, 0);
  const double seconds = SecondsSince(start);
  if (status == 0) return CliRun{seconds, ReadWholeFile(output)};
  return absl::UnknownError(fmt::format("{} failed: {}", words[0], ReadWholeFile(errors)));
}

std::string ReadWholeFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return std::move(text).str();
}

}  // namespace hitd::bench
