#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tools/bench/histogram.h"
#include "tools/bench/reply_matcher.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

struct LoadResult {
  std::vector<uint64_t> replies_by_connection;
  // From just before a round is written, or its connection made, to the read that brings a reply.
  Histogram latency;
  double seconds = 0;      // From the first request to the last reply.
  double cpu_seconds = 0;  // The generator's own, system calls included.
  ReplySums sums{};

  uint64_t replies() const { return latency.count(); }
  double rate() const { return static_cast<double>(replies()) / seconds; }

  // Over the replies of a limit.
  uint64_t allowed() const { return sums[0]; }
  uint64_t remaining() const { return sums[1]; }
};

// Runs the workload on the calling thread. On success every request sent has had a good reply.
absl::StatusOr<LoadResult> RunLoad(const std::string& socket_path, const Workload& workload);

}  // namespace hitd::bench
