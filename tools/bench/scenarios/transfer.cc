// `hit import` and `hit export` as whole processes, on rows of a key and a count in shuffled order.
// Each stands against the time that `redis-cli --pipe` takes to load the same rows, as ready-made
// SETs. The exports come straight after the import, before anything is compacted.

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <random>

#include "storage/status_macros.h"
#include "tools/bench/cli_run.h"
#include "tools/bench/ledger.h"
#include "tools/bench/random.h"
#include "tools/bench/requests.h"
#include "tools/bench/scenarios/scenario.h"

namespace hitd::bench {
namespace {

constexpr uint32_t kTransferKeys = 1'000'000;
constexpr uint32_t kLargestTotal = 100'000;

int64_t TotalOf(uint32_t key) { return 1 + Random(key).Below(kLargestTotal); }

absl::Status WriteInput(const std::filesystem::path& path, const Workload& base, bool as_csv) {
  std::vector<uint32_t> order(base.keys.count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(base.seed));
  std::ofstream file(path);
  if (as_csv) file << "key,count\n";
  for (const uint32_t key : order) {
    const std::string name = KeyName(base.keys, key);
    const std::string total = std::to_string(TotalOf(key));
    file << (as_csv ? fmt::format("{},{}\n", name, total)
                    : fmt::format("*3\r\n$3\r\nSET\r\n${}\r\n{}\r\n${}\r\n{}\r\n", name.size(),
                                  name, total.size(), total));
  }
  return file.flush() ? absl::OkStatus() : absl::UnknownError("cannot write " + path.native());
}

absl::Status CheckExport(const std::string& csv, const KeySpace& keys) {
  std::string expected = "key,total,expires_at\n";
  for (uint32_t key = 0; key < keys.count; ++key) {
    expected += fmt::format("{},{},\n", KeyName(keys, key), TotalOf(key));
  }
  return csv == expected ? absl::OkStatus()
                         : absl::DataLossError("the export differs from the import");
}

// In the order of the scenario's parts.
using Times = std::vector<double>;

absl::StatusOr<Times> TimeHitd(const Server& server, const KeySpace& keys,
                               const std::string& input) {
  const std::string json = server.PathOf("export.jsonl");
  HITD_ASSIGN_OR_RETURN(const CliRun first, RunCli(server, {"import", input}));
  HITD_ASSIGN_OR_RETURN(const CliRun csv_out, RunCli(server, {"export"}));
  HITD_RETURN_IF_ERROR(CheckExport(csv_out.output, keys));
  HITD_ASSIGN_OR_RETURN(const CliRun json_out, RunCli(server, {"export", "--json"}));
  std::ofstream(json) << json_out.output;
  HITD_ASSIGN_OR_RETURN(const CliRun again, RunCli(server, {"import", input}));
  HITD_ASSIGN_OR_RETURN(const CliRun json_in, RunCli(server, {"import", "--db", "1", json}));
  HITD_ASSIGN_OR_RETURN(const CliRun copy, RunCli(server, {"export", "--db", "1"}));
  HITD_RETURN_IF_ERROR(CheckExport(copy.output, keys));
  return Times{first.seconds, json_in.seconds, again.seconds, csv_out.seconds, json_out.seconds};
}

absl::StatusOr<Times> TimePeer(const Server& server, const std::string& input) {
  HITD_ASSIGN_OR_RETURN(const CliRun first, RunCli(server, {"--pipe"}, input));
  HITD_ASSIGN_OR_RETURN(const CliRun again, RunCli(server, {"--pipe"}, input));
  return Times{first.seconds, first.seconds, again.seconds, first.seconds, first.seconds};
}

absl::StatusOr<Sample> MeasureTransfer(const Server& server, const Workload& base) {
  const std::string input = server.PathOf("input");
  HITD_RETURN_IF_ERROR(WriteInput(input, base, server.is_hitd()));
  HITD_ASSIGN_OR_RETURN(const Times times, server.is_hitd() ? TimeHitd(server, base.keys, input)
                                                            : TimePeer(server, input));
  Ledger ledger(base.keys);
  for (uint32_t key = 0; key < base.keys.count; ++key) ledger.Set(key, TotalOf(key));
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  Sample sample;
  for (const double seconds : times) {
    sample.push_back({{"ms", "ms"}, seconds * 1000});
    sample.push_back({{"rate", "rows/s", 0, true}, base.keys.count / seconds});
  }
  return sample;
}

}  // namespace

absl::StatusOr<Scenario> TransferScenario(const ScenarioOptions& options) {
  const Workload base = options.BaseOr(kTransferKeys, options.base.seconds);
  HITD_RETURN_IF_ERROR(CheckKeysFit(base.keys));
  const Row row = {.measure = [base](Server& server) { return MeasureTransfer(server, base); },
                   .parts = {"import CSV", "import JSON Lines", "import CSV again", "export CSV",
                             "export JSON Lines"}};
  return Scenario{.rows = {row}, .peers = {Product::kRedis}};
}

}  // namespace hitd::bench
