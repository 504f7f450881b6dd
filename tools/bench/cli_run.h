#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <vector>

#include "tools/bench/server.h"

namespace hitd::bench {

struct CliRun {
  double seconds = 0;  // From before the process exists until it has ended.
  std::string output;  // Stdout.
};

// Runs the server's own client, `hit` or `redis-cli`, to its end. Fails unless that is status 0.
absl::StatusOr<CliRun> RunCli(const Server& server, const std::vector<std::string>& arguments,
                              const std::filesystem::path& input = "/dev/null");

std::string ReadWholeFile(const std::filesystem::path& path);

}  // namespace hitd::bench
