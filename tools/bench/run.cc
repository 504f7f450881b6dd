#include "tools/bench/run.h"

#include <optional>

#include "storage/status_macros.h"
#include "tools/bench/ledger.h"
#include "tools/bench/load.h"

namespace hitd::bench {

absl::StatusOr<Sample> Run(const RunOptions& options) {
  std::optional<Ledger> ledger;
  if (options.check) {
    HITD_ASSIGN_OR_RETURN(ledger, Ledger::Read(options.socket_path, options.workload.keys));
  }
  HITD_ASSIGN_OR_RETURN(const LoadResult result, RunLoad(options.socket_path, options.workload));
  if (ledger) {
    ledger->Add(options.workload, result);
    HITD_RETURN_IF_ERROR(ledger->Check(options.socket_path));
  }

  const auto requests = static_cast<double>(result.replies());
  Sample sample = SampleOf(result);
  sample.push_back({{"requests", "requests"}, requests});
  sample.push_back({{"seconds", "seconds", 2}, result.seconds});
  sample.push_back({{"generator_cpu_ns", "generator's CPU ns per request", 1},
                    result.cpu_seconds * 1e9 / requests});
  sample.push_back({{"totals_checked", "totals checked"},
                    ledger ? static_cast<double>(options.workload.keys.count) : 0});
  return sample;
}

}  // namespace hitd::bench
