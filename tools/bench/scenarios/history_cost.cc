// The speed scenario's busiest row, against a hitd that records no history. History is rolled up
// by compaction, so the run is long enough to hold several.

#include <fmt/core.h>

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"

namespace hitd::bench {
namespace {

constexpr uint32_t kHistoryCostKeys = 1'000'000;
constexpr double kHistoryCostSeconds = 30;

}  // namespace

absl::StatusOr<Scenario> HistoryCostScenario(const ScenarioOptions& options) {
  ScenarioOptions speed = options;
  speed.base = options.BaseOr(kHistoryCostKeys, kHistoryCostSeconds);
  if (speed.rows.empty()) speed.rows = {fmt::format("50x256:{}", speed.base.keys.count)};
  HITD_ASSIGN_OR_RETURN(const Scenario scenario, SpeedScenario(speed));
  return Scenario{
      .rows = scenario.rows, .seconds = speed.base.seconds, .baseline_flags = {"--no-history", ""}};
}

}  // namespace hitd::bench
