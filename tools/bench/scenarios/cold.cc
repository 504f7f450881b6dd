// Increments per second over more counters than hitd may keep in memory. Each server first loads
// them all and compacts. Kvrocks keeps its defaults: a cache that holds everything, and no sync.

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"

namespace hitd::bench {
namespace {

absl::StatusOr<Sample> MeasureCold(const Server& server, const Workload& workload) {
  HITD_ASSIGN_OR_RETURN(Ledger ledger, Preload(server, workload.keys));
  HITD_RETURN_IF_ERROR(server.Settle());
  HITD_ASSIGN_OR_RETURN(Sample sample, MeasureLoad(server, workload, ledger));
  HITD_ASSIGN_OR_RETURN(const Reading peak, PeakMemory(server));
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  sample.push_back(peak);
  return sample;
}

Row MakeRow(std::string name, Workload workload, Distribution distribution) {
  workload.connections = 50;
  workload.pipeline = 16;
  workload.distribution = distribution;
  return {std::move(name), [=](Server& server) { return MeasureCold(server, workload); }};
}

}  // namespace

absl::StatusOr<Scenario> ColdScenario(const ScenarioOptions& options) {
  return Scenario{.rows = {MakeRow("50x16 uniform", options.base, Distribution::kUniform),
                           MakeRow("50x16 zipf", options.base, Distribution::kZipf)},
                  .peers = {Product::kKvrocks},
                  .hitd_flags = {"--memory", options.memory_limit}};
}

}  // namespace hitd::bench
