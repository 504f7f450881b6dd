// hit-bench's command line.

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "hitd/request_budget.h"
#include "tools/bench/compare.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/run.h"

namespace hitd::bench {
namespace {

constexpr int kExitWrongTotals = 1;
constexpr int kExitError = 2;
constexpr double kMinSeconds = 0.001;
constexpr double kMaxSeconds = 1e6;

CLI::Option* AddCount(CLI::App& app, const std::string& name, uint32_t& count,
                      const std::string& help) {
  const auto expand = [](const std::string& text) {
    const absl::StatusOr<uint32_t> parsed = ParseCount(text);
    if (!parsed.ok()) throw CLI::ValidationError(std::string(parsed.status().message()));
    return std::to_string(*parsed);
  };
  return app.add_option(name, count, help)->transform(expand)->capture_default_str();
}

template <typename Enum>
void AddChoice(CLI::App& app, const std::string& name, Enum& choice,
               const std::map<std::string, Enum>& choices, const std::string& help) {
  const auto choose = [&choice, choices](const std::string& word) { choice = choices.at(word); };
  app.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(choices));
}

void AddServerFlags(CLI::App& app, const std::string& name, std::vector<std::string>& flags,
                    const std::string& help) {
  const auto split = [&flags](const std::string& text) {
    flags = absl::StrSplit(text, ' ', absl::SkipEmpty());
  };
  app.add_option_function<std::string>(name, split, help);
}

void AddSharedOptions(CLI::App& app, Workload& workload, bool& json) {
  app.add_option("-t,--seconds", workload.seconds, "How long each timed run lasts")
      ->check(CLI::Range(kMinSeconds, kMaxSeconds).description(""))
      ->capture_default_str();
  app.add_option("--key-length", workload.keys.length_bytes, "Bytes in each key")
      ->check(CLI::Range(size_t{1}, RequestBudget::kMaxKeyBytes))
      ->capture_default_str();
  app.add_option("--key-prefix", workload.keys.prefix, "What each key starts with; digits follow")
      ->capture_default_str();
  app.add_option("--seed", workload.seed, "The same seed draws the same keys")
      ->capture_default_str();
  app.add_flag("--json", json, "Print JSON");
}

CLI::App& AddRun(CLI::App& parent, RunOptions& options) {
  CLI::App& app = *parent.add_subcommand("run", "Load a running server and check its totals");
  Workload& workload = options.workload;
  app.add_option("-s,--socket", options.socket_path, "The server's Unix socket")
      ->required()
      ->check(CLI::ExistingPath.description(""));
  AddCount(app, "-c,--connections", workload.connections, "Connections at once");
  AddCount(app, "-P,--pipeline", workload.pipeline, "Requests that each sends before it waits");
  AddCount(app, "-k,--keys", workload.keys.count, "How many keys, such as 1k or 10M");
  AddChoice(app, "--command", workload.command, CommandsByName(), "What to send; incr by default");
  AddChoice(app, "--distribution", workload.distribution,
            {{"uniform", Distribution::kUniform},
             {"zipf", Distribution::kZipf},
             {"once", Distribution::kEachOnce}},
            "Uniform by default; once sends each key once, however long that takes");
  app.add_flag("--reconnect", workload.reconnect, "Connect anew for each request or pipeline");
  app.add_flag("!--no-check", options.check,
               "Do not read every key before and after, which also warms the server's cache");
  app.footer(R"(The keys stay on the server. Nobody else may change them during the run.
get reads counters. `hit-bench compare --help` describes the other commands; lua-limit is the
peers' side of limit. get-value, set, the limits and memcached-incr replace what the keys hold.)");
  return app;
}

CLI::App& AddCompare(CLI::App& parent, CompareOptions& options) {
  CLI::App& app = *parent.add_subcommand("compare", "Start hitd and its peers in turn and compare");
  ScenarioOptions& scenario = options.scenario_options;
  app.add_option("scenario", options.scenario, "What to measure; see below")
      ->check(CLI::IsMember(ScenariosByName()))
      ->capture_default_str();
  app.add_option(
         "--rows", scenario.rows,
         "For speed: CONNECTIONSxPIPELINE:KEYS[:zipf][:reconnect], such as 1x1:1k,50x16:1M. "
         "For commands: names from below")
      ->delimiter(',')
      ->allow_extra_args(false);
  AddCount(app, "-k,--keys", scenario.base.keys.count,
           "For the others: how many keys (for commands, 100k; for the last four, 1M)")
      ->each([&scenario](const std::string&) { scenario.keys_given = true; });
  app.add_option("--peer-seconds", options.peer_seconds,
                 "How long a peer's run lasts, if not --seconds")
      ->check(CLI::Range(kMinSeconds, kMaxSeconds).description(""));
  app.add_option("--memory", scenario.memory_limit, "For cold and isolation: hitd's limit")
      ->capture_default_str();
  AddCount(app, "-r,--rounds", options.rounds, "Runs of each row on each server");

  const auto choose_peers = [&options](const std::vector<std::string>& names) {
    options.peers.emplace();
    for (const std::string& name : std::set(names.begin(), names.end())) {
      if (name != "none") options.peers->push_back(ProductsByName().at(name));
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--peers", choose_peers, "By default, those of the scenario's that are installed")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"redis", "valkey", "kvrocks", "memcached", "none"}));
  for (const auto& [name, product] : ProductsByName()) {
    app.add_option("--" + ProgramName(product), options.programs[product], "The path of " + name)
        ->check(CLI::ExistingFile);
  }
  AddServerFlags(app, "--hitd-flags", options.hitd_flags, "Such as --hitd-flags='--sync 1s'");
  AddServerFlags(app, "--peer-flags", options.peer_flags,
                 "Such as --peer-flags='--appendfsync everysec'");
  app.add_option("--scratch", options.scratch, "Where the servers keep their data meanwhile")
      ->check(CLI::ExistingDirectory)
      ->capture_default_str();
  app.footer(R"(Scenarios:
  speed      Increments per second, against Redis and Valkey with appendfsync always
  memory     Resident bytes per counter, against Valkey
  cold       Increments per second with more counters than fit in memory, against Kvrocks
  isolation  How much a reader of cold counters slows a client of hot ones
  restart    Time to the first answer after a clean stop and after kill -9, against Valkey
  commands   These rows at 50x16, against Redis and Valkey with appendfsync always. Each reply is
             matched, totals are read back, and a peer that lacks the command is left out.
    get-value       GET of 100-byte values, stored beforehand
    set             SET of 100 random bytes
    increx          INCREX with a UBOUND that is not reached
    multi           MULTI, INCR, EXPIRE, EXEC, which count as one request
    limit           HIT.LIMIT of 1000000 in 60s; on a peer, a sorted-set limiter in Lua by EVALSHA
    memcached-incr  incr on hitd's memcached socket, against memcached
  limit-size HIT.LIMIT's rate and log bytes at max 10 and 100000, at 50x16. The sliding window is
             --seconds for the large limit and a twentieth of that for the small. Trial runs find
             the number of keys at which each is offered 90% of its max in a window. A first run
             fills them and a second is measured, while events leave as fast as they come. "Mean
             held" is max less the replies' remaining; hitd keeps one entry for each millisecond
             with a call. Log bytes are the growth of INFO's log_bytes between compactions.
  queries    Reads over a day of history (1,000 counters hit every minute, the rest a few times)
             while 10,000 hits a second arrive, against SCAN and MGET on Redis. They are spread
             over --seconds, by default a little more than one compaction cycle. Redis has no
             history, so its scan of the totals stands against the rows for the last 24 hours too.
  transfer   hit import and hit export as whole processes, against redis-cli --pipe loading SETs
  watch      The share of their full rate that writers keep while hit watch runs
  history-cost  Increments per second at 50x256, against a hitd with --no-history ''. It runs for
             30 seconds by default, so that compactions fall within it.

hitd and hit are looked for beside this program, and the peers on PATH.)");
  return app;
}

// For thousands of connections. The servers inherit it. If it fails, connecting will say so.
void RaiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// Returns the exit status.
template <typename Result>
int Finish(const absl::StatusOr<Result>& result, bool json) {
  if (const int signal = InterruptSignal()) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
  if (!result.ok()) {
    fmt::print(stderr, "hit-bench: {}\n", std::string(result.status().message()));
    return absl::IsDataLoss(result.status()) ? kExitWrongTotals : kExitError;
  }
  fmt::print("{}", json ? ToJson(*result) : ToTable(*result));
  return 0;
}

int Main(int argc, char** argv) {
  CLI::App app("Measures hitd, or any server that speaks the Redis protocol.", "hit-bench");
  app.set_version_flag("--version", "hit-bench " HITD_VERSION);
  app.require_subcommand(1);
  app.footer("Exit status: 0 done, 1 totals differ from what was acknowledged, 2 any error.");
  RunOptions run_options;
  CompareOptions compare_options;
  bool json = false;
  CLI::App& run = AddRun(app, run_options);
  AddSharedOptions(run, run_options.workload, json);
  CLI::App& compare = AddCompare(app, compare_options);
  AddSharedOptions(compare, compare_options.scenario_options.base, json);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kExitError;
  }

  compare_options.scenario_options.seconds_given = compare.count("--seconds") > 0;
  RaiseDescriptorLimit();
  return run.parsed() ? Finish(Run(run_options), json) : Finish(Compare(compare_options), json);
}

}  // namespace
}  // namespace hitd::bench

int main(int argc, char** argv) {
  try {
    return hitd::bench::Main(argc, argv);
  } catch (const std::exception& error) {  // Catching it is what stops the servers and cleans up.
    fmt::print(stderr, "hit-bench: {}\n", error.what());
    return hitd::bench::kExitError;
  }
}
