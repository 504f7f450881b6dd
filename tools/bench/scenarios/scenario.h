#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/contender.h"
#include "tools/bench/figures.h"
#include "tools/bench/server.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

struct ScenarioOptions {
  // The seconds, the seed, the keys' length, and their count where no row gives one.
  Workload base = {.keys = {.count = 10'000'000}};
  bool keys_given = false;
  bool seconds_given = false;
  std::vector<std::string> rows;
  std::string memory_limit = "128MiB";

  // `base`, with a scenario's own defaults for what the user has not given.
  Workload BaseOr(uint32_t keys, double seconds) const {
    Workload workload = base;
    if (!keys_given) workload.keys.count = keys;
    if (!seconds_given) workload.seconds = seconds;
    return workload;
  }
};

// One line of a comparison.
struct Row {
  std::string name;
  // Gets a running server with no data. Fails unless its totals end up exact. A peer that
  // fails with kUnimplemented is left out.
  std::function<absl::StatusOr<Sample>(Server&)> measure;
  bool speaks_memcached = false;  // Then memcached is its only peer, and otherwise none of them.
  // For lines that share a costly set-up, in place of this one. The sample then has as many
  // readings for each, in this order. A peer leaves one out by giving NaN.
  std::vector<std::string> parts;
};

struct Scenario {
  std::vector<Row> rows;
  std::vector<Product> peers;  // Unless the user chooses.
  std::vector<std::string> hitd_flags;
  bool checks_totals = true;
  std::optional<double> seconds;  // If not those of the options.
  // Makes a second hitd, with these flags more, one of the peers.
  std::vector<std::string> baseline_flags;
};

// Each is in the file of its name, which gives its method.
absl::StatusOr<Scenario> SpeedScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> CommandsScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> LimitSizeScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> MemoryScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> ColdScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> IsolationScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> RestartScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> QueriesScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> TransferScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> WatchScenario(const ScenarioOptions& options);
absl::StatusOr<Scenario> HistoryCostScenario(const ScenarioOptions& options);

}  // namespace hitd::bench
