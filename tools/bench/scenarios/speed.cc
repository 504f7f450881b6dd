// Increments per second on a server that starts empty, with every reply waiting for the disk.

#include <array>

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"

namespace hitd::bench {
namespace {

constexpr std::array kDefaultRows = {"1x1:1k", "50x1:1k", "50x16:1M", "50x256:1M", "50x256:1"};

absl::StatusOr<Sample> MeasureSpeed(const Server& server, const Workload& workload) {
  Ledger ledger(workload.keys);
  HITD_ASSIGN_OR_RETURN(Sample sample, MeasureLoad(server, workload, ledger));
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  return sample;
}

}  // namespace

absl::StatusOr<Scenario> SpeedScenario(const ScenarioOptions& options) {
  std::vector<std::string> names = options.rows;
  if (names.empty()) names.assign(kDefaultRows.begin(), kDefaultRows.end());
  Scenario scenario = {.peers = {Product::kRedis, Product::kValkey}};
  for (const std::string& name : names) {
    HITD_ASSIGN_OR_RETURN(const Workload workload, ParseRow(name, options.base));
    scenario.rows.push_back({name, [=](Server& server) { return MeasureSpeed(server, workload); }});
  }
  return scenario;
}

}  // namespace hitd::bench
