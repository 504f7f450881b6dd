#include "tools/bench/run.h"

#include "storage/status_macros.h"
#include "tools/bench/load.h"
#include "tools/bench/trial.h"

namespace hitd::bench {

absl::StatusOr<Sample> Run(const RunOptions& options) {
  HITD_ASSIGN_OR_RETURN(Trial trial,
                        Trial::Prepare(options.socket_path, options.workload, options.check));
  HITD_ASSIGN_OR_RETURN(const LoadResult result, RunLoad(options.socket_path, trial.workload()));
  HITD_RETURN_IF_ERROR(trial.Check(result));

  const auto requests = static_cast<double>(result.replies());
  Sample sample = SampleOf(result);
  sample.push_back({{"requests", "requests"}, requests});
  sample.push_back({{"seconds", "seconds", 2}, result.seconds});
  sample.push_back({{"generator_cpu_ns", "generator's CPU ns per request", 1},
                    result.cpu_seconds * 1e9 / requests});
  sample.push_back({{"totals_checked", "totals checked"},
                    trial.checks_totals() ? static_cast<double>(options.workload.keys.count) : 0});
  return sample;
}

}  // namespace hitd::bench
