// The time from starting the program to its first right answer. The files are in the page cache.
//
// Before a clean stop each server compacts, which is its best case: Valkey then loads a snapshot
// and replays nothing. The kill comes straight after the last increment is acknowledged.

#include <fmt/core.h>

#include "storage/status_macros.h"
#include "tools/bench/requests.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {
namespace {

absl::StatusOr<bool> AnswersOne(Client& client, const std::string& key) {
  HITD_ASSIGN_OR_RETURN(const std::vector<int64_t> totals, client.Get({&key, 1}));
  if (totals[0] == 1) return true;
  return absl::DataLossError(fmt::format("its first answer for {} was {}, not 1", key, totals[0]));
}

absl::StatusOr<Sample> TimeStart(Server& server, const KeySpace& keys, const Ledger& ledger) {
  const std::string key = KeyName(keys, keys.count / 2);
  const Clock::time_point start = Clock::now();
  HITD_RETURN_IF_ERROR(server.Start([&](Client& client) { return AnswersOne(client, key); }));
  const double seconds = SecondsSince(start);
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  return Sample{{{"first_answer_ms", "first answer ms", 1}, seconds * 1000}};
}

absl::StatusOr<Sample> AfterStop(Server& server, const KeySpace& keys) {
  HITD_ASSIGN_OR_RETURN(const Ledger ledger, Preload(server, keys));
  HITD_RETURN_IF_ERROR(server.Settle());
  HITD_RETURN_IF_ERROR(server.Stop());
  return TimeStart(server, keys, ledger);
}

absl::StatusOr<Sample> AfterKill(Server& server, const KeySpace& keys) {
  HITD_ASSIGN_OR_RETURN(const Ledger ledger, Preload(server, keys));
  server.Kill();
  return TimeStart(server, keys, ledger);
}

}  // namespace

absl::StatusOr<Scenario> RestartScenario(const ScenarioOptions& options) {
  const KeySpace& keys = options.base.keys;
  return Scenario{.rows = {{"clean stop", [=](Server& server) { return AfterStop(server, keys); }},
                           {"kill -9", [=](Server& server) { return AfterKill(server, keys); }}},
                  .peers = {Product::kValkey}};
}

}  // namespace hitd::bench
