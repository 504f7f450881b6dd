#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "tools/bench/figures.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

struct RunOptions {
  std::string socket_path;
  Workload workload;
  bool check = true;
};

// `hit-bench run`: loads a running server and checks its totals.
absl::StatusOr<Sample> Run(const RunOptions& options);

}  // namespace hitd::bench
