// The p99 of one client that asks for hot keys one at a time: alone, and then while another reads
// uniformly, 16 at a time, from more counters than hitd may keep in memory.

#include <future>

#include "storage/status_macros.h"
#include "tools/bench/load.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"

namespace hitd::bench {
namespace {

constexpr uint32_t kHotKeys = 1000;
constexpr uint32_t kColdPipeline = 16;

absl::StatusOr<Sample> MeasureIsolation(const Server& server, const Workload& hot,
                                        const Workload& cold) {
  const std::string socket_path = server.socket_path();
  HITD_ASSIGN_OR_RETURN(const Ledger cold_ledger, Preload(server, cold.keys));
  HITD_ASSIGN_OR_RETURN(Ledger hot_ledger, Preload(server, hot.keys));
  HITD_RETURN_IF_ERROR(server.Settle());

  HITD_ASSIGN_OR_RETURN(const LoadResult alone, RunLoad(socket_path, hot));
  auto reader = std::async(std::launch::async, RunLoad, socket_path, cold);
  HITD_ASSIGN_OR_RETURN(const LoadResult beside, RunLoad(socket_path, hot));
  HITD_ASSIGN_OR_RETURN(const LoadResult cold_reads, reader.get());
  HITD_ASSIGN_OR_RETURN(const Reading peak, PeakMemory(server));

  hot_ledger.Add(hot, alone);
  hot_ledger.Add(hot, beside);
  HITD_RETURN_IF_ERROR(hot_ledger.Check(socket_path));
  HITD_RETURN_IF_ERROR(cold_ledger.Check(socket_path));

  const double alone_us = alone.latency.QuantileMicroseconds(0.99);
  const double beside_us = beside.latency.QuantileMicroseconds(0.99);
  return Sample{{{"slowdown", "p99 slowdown", 2}, beside_us / alone_us},
                {{"alone_p99_us", "p99 alone µs"}, alone_us},
                {{"beside_p99_us", "p99 beside µs"}, beside_us},
                {{"cold_rate", "cold reads/s"}, cold_reads.rate()},
                peak};
}

Row MakeRow(std::string name, Workload base, Command hot_command) {
  base.connections = 1;
  Workload hot = base;
  hot.command = hot_command;
  hot.keys.prefix = "hot:";
  hot.keys.count = kHotKeys;
  Workload cold = base;
  cold.command = Command::kGet;
  cold.pipeline = kColdPipeline;
  return {std::move(name), [=](Server& server) { return MeasureIsolation(server, hot, cold); }};
}

}  // namespace

absl::StatusOr<Scenario> IsolationScenario(const ScenarioOptions& options) {
  return Scenario{.rows = {MakeRow("hot INCR", options.base, Command::kIncr),
                           MakeRow("hot GET", options.base, Command::kGet)},
                  .hitd_flags = {"--memory", options.memory_limit}};
}

}  // namespace hitd::bench
