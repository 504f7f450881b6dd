// HIT.LIMIT at a small and a large max, with the limits nearly full and events leaving as fast as
// they come. `hit-bench compare --help` gives the method.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"

namespace hitd::bench {
namespace {

constexpr double kOfferedShareOfMax = 0.9;
constexpr int kSlices = 20;
constexpr int kSizingRuns = 2;

struct LogMark {
  double compactions;
  double bytes;
};

absl::StatusOr<LogMark> MarkLog(const Server& server) {
  HITD_ASSIGN_OR_RETURN(const double compactions, server.InfoNumber("compactions"));
  HITD_ASSIGN_OR_RETURN(const double bytes, server.InfoNumber("log_bytes"));
  return LogMark{compactions, bytes};
}

// Chooses the number of keys at which the server's own rate nearly fills each window.
absl::Status SizeKeys(const Server& server, Workload& workload) {
  Workload trial = workload;
  trial.seconds /= 4;
  trial.keys.count = 1000;
  trial.limit_max = UINT32_MAX;  // Denials are quicker, and would make the rate look higher.
  for (int run = 0; run < kSizingRuns; ++run) {
    HITD_ASSIGN_OR_RETURN(const LoadResult result, RunLoad(server.socket_path(), trial));
    const double calls_in_window = result.rate() * workload.limit_window_ms / 1000;
    trial.keys.count = static_cast<uint32_t>(
        std::max(1.0, std::round(calls_in_window / (kOfferedShareOfMax * workload.limit_max))));
  }
  workload.keys.count = trial.keys.count;
  return absl::OkStatus();
}

absl::StatusOr<Sample> MeasureLimitSize(const Server& server, Workload workload) {
  if (!server.is_hitd()) return absl::UnimplementedError("only hitd has HIT.LIMIT");
  HITD_RETURN_IF_ERROR(SizeKeys(server, workload));
  HITD_RETURN_IF_ERROR(RunLoad(server.socket_path(), workload).status());

  workload.seconds /= kSlices;
  double seconds = 0, calls = 0, allowed = 0, remaining = 0, logged_calls = 0, logged_bytes = 0;
  for (int slice = 0; slice < kSlices; ++slice) {
    ++workload.seed;
    HITD_ASSIGN_OR_RETURN(const LogMark before, MarkLog(server));
    HITD_ASSIGN_OR_RETURN(const LoadResult result, RunLoad(server.socket_path(), workload));
    HITD_ASSIGN_OR_RETURN(const LogMark after, MarkLog(server));
    seconds += result.seconds;
    calls += static_cast<double>(result.replies());
    allowed += static_cast<double>(result.allowed());
    remaining += static_cast<double>(result.remaining());
    // A compaction takes bytes off the log.
    if (after.compactions != before.compactions || after.bytes < before.bytes) continue;
    logged_calls += static_cast<double>(result.allowed());
    logged_bytes += after.bytes - before.bytes;
  }
  if (logged_calls == 0) return absl::UnknownError("no call was allowed between two compactions");
  return Sample{{{.key = "rate", .heading = "requests/s", .more_is_better = true}, calls / seconds},
                {{"allowed_percent", "allowed %", 1}, 100 * allowed / calls},
                {{"log_bytes_per_allowed", "log bytes/allowed", 1}, logged_bytes / logged_calls},
                {{"held", "mean held", 1}, workload.limit_max - remaining / calls},
                {{"keys", "keys"}, static_cast<double>(workload.keys.count)},
                {{"window_ms", "window ms"}, static_cast<double>(workload.limit_window_ms)}};
}

Row MakeRow(Workload workload, uint32_t max, double window_seconds) {
  workload.command = Command::kLimit;
  workload.connections = 50;
  workload.pipeline = 16;
  workload.limit_max = max;
  workload.limit_window_ms = static_cast<uint32_t>(std::ceil(window_seconds * 1000));
  return {fmt::format("max {}", max),
          [=](Server& server) { return MeasureLimitSize(server, workload); }};
}

}  // namespace

absl::StatusOr<Scenario> LimitSizeScenario(const ScenarioOptions& options) {
  // Equal windows would give the small limit 10,000 times the keys, and their cache misses.
  return Scenario{.rows = {MakeRow(options.base, 10, options.base.seconds / 20),
                           MakeRow(options.base, 100'000, options.base.seconds)},
                  .checks_totals = false};
}

}  // namespace hitd::bench
