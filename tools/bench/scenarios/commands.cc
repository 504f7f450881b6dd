// The commands around counting, each at 50 x 16 on a server that starts empty.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"
#include "tools/bench/trial.h"

namespace hitd::bench {
namespace {

constexpr std::array kRows = {"get-value", "set", "increx", "multi", "limit", "memcached-incr"};
constexpr uint32_t kCommandsKeys = 100'000;

absl::StatusOr<Sample> MeasureCommands(const Server& server, Workload workload) {
  if (workload.command == Command::kLimit && !server.is_hitd()) {
    workload.command = Command::kLuaLimit;
  }
  const std::string socket_path = workload.command == Command::kMemcachedIncr
                                      ? server.memcached_socket_path()
                                      : server.socket_path();
  HITD_ASSIGN_OR_RETURN(Trial trial, Trial::Prepare(socket_path, std::move(workload), true));
  HITD_ASSIGN_OR_RETURN(const Measured measured, MeasureAt(socket_path, server, trial.workload()));
  HITD_RETURN_IF_ERROR(trial.Check(measured.result));
  return measured.sample;
}

}  // namespace

absl::StatusOr<Scenario> CommandsScenario(const ScenarioOptions& options) {
  std::vector<std::string> names = options.rows;
  if (names.empty()) names.assign(kRows.begin(), kRows.end());
  Workload workload = options.base;
  workload.connections = 50;
  workload.pipeline = 16;
  if (!options.keys_given) workload.keys.count = kCommandsKeys;

  Scenario scenario = {.peers = {Product::kRedis, Product::kValkey, Product::kMemcached}};
  for (const std::string& name : names) {
    if (std::ranges::find(kRows, name) == kRows.end()) {
      return absl::InvalidArgumentError(
          fmt::format("there is no row '{}'; choose from {}", name, fmt::join(kRows, ",")));
    }
    workload.command = CommandsByName().at(name);
    scenario.rows.push_back({name,
                             [=](Server& server) { return MeasureCommands(server, workload); },
                             workload.command == Command::kMemcachedIncr});
  }
  return scenario;
}

}  // namespace hitd::bench
