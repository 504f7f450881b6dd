#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bench/comparison.h"
#include "tools/bench/contender.h"
#include "tools/bench/scenarios/scenario.h"

namespace hitd::bench {

struct CompareOptions {
  std::string scenario = "speed";
  ScenarioOptions scenario_options;
  uint32_t rounds = 3;
  std::optional<double> peer_seconds;         // Nothing means as long as hitd.
  std::optional<std::vector<Product>> peers;  // Nothing means the scenario's own.
  std::map<Product, std::string> programs;    // One that is missing or empty is searched for.
  std::vector<std::string> hitd_flags;
  std::vector<std::string> peer_flags;
  std::string scratch = "/var/tmp";  // Unlike /tmp, it is on a disk nearly everywhere.
};

using ScenarioMaker = absl::StatusOr<Scenario> (*)(const ScenarioOptions&);

const std::map<std::string, ScenarioMaker>& ScenariosByName();

// `hit-bench compare`: measures each row on each server in turn, with progress on stderr.
absl::StatusOr<Comparison> Compare(const CompareOptions& options);

}  // namespace hitd::bench
