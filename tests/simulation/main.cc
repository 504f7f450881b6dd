#include <cstdint>

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <CLI/CLI.hpp>

#include "tests/simulation/simulation.h"

int main(int argc, char** argv) {
  uint64_t seed = 1;
  uint64_t cuts = 1000;
  bool trace = false;
  CLI::App app("Runs hitd's store on a simulated disk, crashes it, and checks what survives.");
  app.add_option("--seed", seed, "The first seed")->capture_default_str();
  app.add_option("--cuts", cuts, "Go on to further seeds until the power was cut this often")
      ->capture_default_str();
  app.add_flag("--trace", trace, "Print every step, and the store's own messages");
  CLI11_PARSE(app, argc, argv);
  if (!trace) spdlog::set_level(spdlog::level::off);

  hitd::simulation::Journal journal(trace);
  if (const auto failure = hitd::simulation::Simulate(seed, cuts, journal)) {
    fmt::print(stderr, "{}", *failure);
    return 1;
  }
  for (const auto& [name, total] : journal.totals()) fmt::print("{:>10}  {}\n", total, name);
  fmt::print("Every promise held. The digest of all steps is {:016x}.\n", journal.digest());
}
