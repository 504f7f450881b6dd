// The writers' full rate alone, and while `hit watch` follows as many counters as a tall terminal
// shows. The runs go alone, watched, watched, alone, so that a drift favours neither.

#include <cmath>
#include <future>

#include "storage/status_macros.h"
#include "tools/bench/cli_run.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"

namespace hitd::bench {
namespace {

constexpr uint32_t kWatchKeys = 1'000'000;
constexpr char kWatchedCounters[] = "50";

// Returns the rate.
absl::StatusOr<double> Write(const Server& server, const Workload& workload, bool watched,
                             Ledger& ledger) {
  HITD_RETURN_IF_ERROR(server.Settle());
  const std::string updates = std::to_string(std::lround(std::ceil(workload.seconds)));
  std::future<absl::StatusOr<CliRun>> watch;
  if (watched) {
    watch = std::async(std::launch::async, [&] {
      return RunCli(server, {"watch", "-n", kWatchedCounters, "--updates", updates});
    });
  }
  HITD_ASSIGN_OR_RETURN(const Sample sample, MeasureLoad(server, workload, ledger));
  if (watched) HITD_RETURN_IF_ERROR(watch.get().status());
  return sample.front().value;
}

absl::StatusOr<Sample> MeasureWatch(const Server& server, const Workload& workload) {
  if (!server.is_hitd()) return absl::UnimplementedError("it has no watch");
  HITD_ASSIGN_OR_RETURN(Ledger ledger, Preload(server, workload.keys));
  double alone = 0;
  double watched = 0;
  for (const bool is_watched : {false, true, true, false}) {
    HITD_ASSIGN_OR_RETURN(const double rate, Write(server, workload, is_watched, ledger));
    (is_watched ? watched : alone) += rate / 2;
  }
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  return Sample{{{"kept_percent", "% kept", 1, true}, 100 * watched / alone},
                {{"alone_rate", "alone/s", 0, true}, alone},
                {{"watched_rate", "watched/s", 0, true}, watched}};
}

}  // namespace

absl::StatusOr<Scenario> WatchScenario(const ScenarioOptions& options) {
  Workload workload = options.BaseOr(kWatchKeys, options.base.seconds);
  workload.connections = 50;
  workload.pipeline = 256;
  return Scenario{
      .rows = {{"50x256", [workload](Server& server) { return MeasureWatch(server, workload); }}}};
}

}  // namespace hitd::bench
