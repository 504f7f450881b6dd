#include "tools/bench/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "storage/status_macros.h"
#include "tools/bench/process.h"
#include "tools/bench/scratch.h"
#include "tools/bench/server.h"

namespace hitd::bench {
namespace {

// Calls `use` with a server in a new scratch folder. A failure quotes what the server printed.
template <typename Use>
std::invoke_result_t<Use, Server&> WithServer(const Contender& contender,
                                              const CompareOptions& options, const Use& use) {
  HITD_ASSIGN_OR_RETURN(auto scratch, Scratch::Create(options.scratch));
  Server server(contender, std::move(scratch));
  auto result = use(server);
  if (result.ok()) return result;
  std::string message =
      fmt::format("{}: {}", contender.name(), std::string(result.status().message()));
  if (const std::string output = server.RecentOutput(); !output.empty()) {
    message += "\nIts last output:\n" + output;
  }
  return absl::Status(result.status().code(), message);
}

absl::StatusOr<std::filesystem::path> Locate(Product product, const CompareOptions& options) {
  const auto given = options.programs.find(product);
  if (given == options.programs.end() || given->second.empty()) return FindProgram(product);
  return given->second;
}

// Those of the scenario's peers that are installed. Redis stands in for Valkey.
std::vector<Product> DefaultPeers(const Scenario& scenario, const CompareOptions& options) {
  std::vector<Product> found;
  for (const Product peer : scenario.peers) {
    if (Locate(peer, options).ok()) found.push_back(peer);
  }
  if (!found.empty()) return found;
  if (scenario.peers == std::vector{Product::kValkey}) return {Product::kRedis};
  return scenario.peers;  // Enlisting them says what is missing.
}

absl::StatusOr<Contender> Enlist(Product product, std::vector<std::string> flags,
                                 const CompareOptions& options) {
  Contender contender = {.product = product, .extra_flags = std::move(flags)};
  HITD_ASSIGN_OR_RETURN(contender.program, Locate(product, options));
  HITD_ASSIGN_OR_RETURN(contender.version,
                        WithServer(contender, options, std::mem_fn(&Server::Version)));
  return contender;
}

absl::StatusOr<std::vector<Contender>> EnlistAll(const Scenario& scenario,
                                                 const CompareOptions& options) {
  std::vector<std::string> hitd_flags = scenario.hitd_flags;
  std::ranges::copy(options.hitd_flags, std::back_inserter(hitd_flags));
  std::vector<Contender> contenders;
  HITD_ASSIGN_OR_RETURN(contenders.emplace_back(), Enlist(Product::kHitd, hitd_flags, options));
  if (!scenario.baseline_flags.empty()) {
    Contender baseline = contenders.front();
    baseline.is_baseline = true;
    std::ranges::copy(scenario.baseline_flags, std::back_inserter(baseline.extra_flags));
    contenders.push_back(baseline);
  }
  for (const Product peer : options.peers.value_or(DefaultPeers(scenario, options))) {
    HITD_ASSIGN_OR_RETURN(contenders.emplace_back(), Enlist(peer, options.peer_flags, options));
  }
  return contenders;
}

absl::StatusOr<Sample> MeasureOnce(const Row& row, const Contender& contender,
                                   const CompareOptions& options) {
  if (contender.product != Product::kHitd &&
      row.speaks_memcached != (contender.product == Product::kMemcached)) {
    return absl::UnimplementedError("it speaks another protocol");
  }
  return WithServer(contender, options, [&](Server& server) -> absl::StatusOr<Sample> {
    if (row.speaks_memcached) server.ServeMemcached();
    HITD_RETURN_IF_ERROR(server.Start());
    return row.measure(server);
  });
}

absl::StatusOr<std::vector<RowResult>> MeasureRow(const Row& row, const Row& peers_row,
                                                  const std::vector<Contender>& contenders,
                                                  const CompareOptions& options) {
  std::vector<RowResult> results;
  for (const std::string& name : row.parts.empty() ? std::vector{row.name} : row.parts) {
    results.push_back({name, std::vector<Rounds>(contenders.size())});
  }
  for (uint32_t round = 0; round < options.rounds; ++round) {
    for (size_t turn = 0; turn < contenders.size(); ++turn) {
      // Each round begins with another server, so that a drifting machine favours none.
      const size_t i = (round + turn) % contenders.size();
      const auto measured = MeasureOnce(i == 0 ? row : peers_row, contenders[i], options);
      if (i > 0 && absl::IsUnimplemented(measured.status())) continue;
      if (!measured.ok()) return measured.status();
      const ptrdiff_t readings = std::ssize(*measured) / std::ssize(results);
      auto next = measured->begin();
      for (RowResult& result : results) {
        const Sample sample(next, next + readings);
        next += readings;
        if (std::isnan(sample[0].value)) continue;
        fmt::print(stderr, "{}, round {} of {}, {}: {} {}\n", result.name, round + 1,
                   options.rounds, contenders[i].name(), sample[0].Text(),
                   sample[0].figure.heading);
        result.by_contender[i].push_back(sample);
      }
    }
  }
  return results;
}

}  // namespace

const std::map<std::string, ScenarioMaker>& ScenariosByName() {
  static const std::map<std::string, ScenarioMaker> kScenarios = {
      {"speed", SpeedScenario},
      {"commands", CommandsScenario},
      {"limit-size", LimitSizeScenario},
      {"memory", MemoryScenario},
      {"cold", ColdScenario},
      {"isolation", IsolationScenario},
      {"restart", RestartScenario},
      {"queries", QueriesScenario},
      {"transfer", TransferScenario},
      {"watch", WatchScenario},
      {"history-cost", HistoryCostScenario}};
  return kScenarios;
}

absl::StatusOr<Comparison> Compare(const CompareOptions& options) {
  KillProcessOnInterrupt();
  const ScenarioMaker make = ScenariosByName().at(options.scenario);
  ScenarioOptions for_peers = options.scenario_options;
  for_peers.base.seconds = options.peer_seconds.value_or(for_peers.base.seconds);
  for_peers.seconds_given |= options.peer_seconds.has_value();
  HITD_ASSIGN_OR_RETURN(const Scenario scenario, make(options.scenario_options));
  HITD_ASSIGN_OR_RETURN(const Scenario peers_scenario, make(for_peers));
  Comparison comparison = {
      .scenario = options.scenario,
      .scratch_in_memory = IsInMemory(options.scratch),
      .totals_checked = scenario.checks_totals,
      .seconds = scenario.seconds.value_or(options.scenario_options.base.seconds),
      .peer_seconds = peers_scenario.seconds.value_or(for_peers.base.seconds)};
  if (comparison.scratch_in_memory) {
    fmt::print(stderr, "hit-bench: {} is in memory, where a sync is free; give --scratch a disk\n",
               options.scratch);
  }
  HITD_ASSIGN_OR_RETURN(comparison.contenders, EnlistAll(scenario, options));
  for (size_t i = 0; i < scenario.rows.size(); ++i) {
    HITD_ASSIGN_OR_RETURN(
        const std::vector<RowResult> results,
        MeasureRow(scenario.rows[i], peers_scenario.rows[i], comparison.contenders, options));
    comparison.rows.insert(comparison.rows.end(), results.begin(), results.end());
  }
  return comparison;
}

}  // namespace hitd::bench
