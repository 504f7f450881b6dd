// The `hit-fleet` program: its subcommands, their flags and their help.

#include <fmt/core.h>

#include <functional>

#include "client/cli/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/operands.h"
#include "client/cli/range_parameters.h"
#include "tools/fleet/clickhouse/sql.h"
#include "tools/fleet/commands.h"

namespace hitd::fleet {
namespace {

constexpr Duration kShortestInterval(100);
constexpr Duration kLongestInterval = std::chrono::days(1);
constexpr size_t kMaxHostBytes = 255;

constexpr char kHelp[] = R"(Examples:
  export HITD_FLEET_URL=http://127.0.0.1:8123
  hit-fleet init                           create the tables, once
  hit-fleet ship --every 10s               on each host
  hit-fleet get signups --by-host
  hit-fleet top page: --since today
  hit-fleet status

The password comes from --password-file or HITD_FLEET_PASSWORD. The options
--url, --user, --password-file, --ca-file and --database have variables too,
from HITD_FLEET_URL to HITD_FLEET_DATABASE.
Exit status: 0 done, 1 a host needs attention, 2 any error.)";

constexpr char kInitHelp[] = R"(Examples:
  hit-fleet init --url http://127.0.0.1:8123
  hit-fleet init --cluster game --url https://ch1:8443,https://ch2:8443

Every server of a cluster needs this. Running it again keeps the data, and
changes only the retention that you name.)";

constexpr char kShipHelp[] = R"(Examples:
  hit-fleet ship                           once, for cron
  hit-fleet ship --every 10s               until stopped, through any outage
  hit-fleet ship --restored                after putting a backup in place
  hit-fleet ship --cloned                  on a copy of another host's data

Exits with 1, sending nothing, if the fleet has a later state of this store.)";

constexpr char kQueryHelp[] =
    R"(The output is that of `hit`. A host that has gone silent is named on stderr,
and under "silent_hosts" with --json. So is one whose --prefix leaves out what
you ask for, under "partial_hosts". A shard that is down is an error.)";

constexpr char kStatusHelp[] =
    R"(LAG is the age of the host's counts in the fleet. A host with nothing new still
ships, so a lag always means that it cannot.
Exits with 1 unless every host is current or retired.)";

constexpr char kRetireHelp[] = R"(Its counts stay. If it ships again, it is back.
After a shard is lost or added, retire it again to accept what is left of them.)";

constexpr char kPruneHelp[] = R"(Example:
  hit-fleet prune --url https://ch1:8443,https://ch2:8443

Run it daily, with every server's URL. It changes no answer.)";

absl::StatusOr<Duration> ParseInterval(std::string_view what, const std::string& text) {
  absl::StatusOr<Duration> interval = ParseTimeSpan(what, text);
  if (!interval.ok() || (*interval >= kShortestInterval && *interval <= kLongestInterval)) {
    return interval;
  }
  return absl::InvalidArgumentError(
      fmt::format("{} must be from 100ms to 1d; \"{}\" is not", what, text));
}

absl::StatusOr<std::string> ParseHostName(std::string_view what, const std::string& text) {
  if (!text.empty() && text.size() <= kMaxHostBytes) return text;
  return absl::InvalidArgumentError(fmt::format("{} must have 1 to {} bytes", what, kMaxHostBytes));
}

// Owns what the options store into.
class FleetProgram {
 public:
  Program Declare() {
    return {.name = "hit-fleet",
            .summary = "Gather many hosts' counters in ClickHouse, and read the fleet's totals.",
            .help = kHelp,
            .shared = SharedOptions(),
            .subcommands = {Init(), Ship(), Get(), Sum(), Top(), History(), Status(), Retire(),
                            Prune()}};
  }

 private:
  std::vector<Parameter> SharedOptions() {
    return {
        Text("--url", endpoint_.urls, "ClickHouse's HTTP interface; for init and prune, URL,URL...")
            .Taking("URL"),
        Text("--user", endpoint_.user, "ClickHouse's user; by default, default").Taking("NAME"),
        Text("--password-file", endpoint_.password_file, "A file that holds the password")
            .Taking("PATH"),
        Text("--ca-file", endpoint_.ca_file, "Trust this CA in place of the system's")
            .Taking("PATH"),
        Flag("--allow-clear-password", endpoint_.allow_clear_password,
             "Send the password over http:// to another machine"),
        Text("--database", endpoint_.database, "ClickHouse's database; by default, hitd")
            .Taking("NAME")};
  }

  Subcommand Init() {
    const auto keep = [this](const char* name, Resolution unit, const char* help) {
      return Parsed(name, init_.keep[unit], ParseTimeSpan, help).Taking("DURATION");
    };
    return {.name = "init",
            .summary = "Create the tables and views",
            .help = kInitHelp,
            .parameters = {Parsed("--cluster", init_.cluster, ParsePlainName,
                                  "Shard by key over this cluster of <remote_servers>")
                               .Taking("NAME"),
                           keep("--keep-minutes", Resolution::kMinute, "At first, 2d"),
                           keep("--keep-hours", Resolution::kHour, "At first, 90d"),
                           keep("--keep-days", Resolution::kDay, "At first, 1827d")},
            .run = Running(RunInit, init_)};
  }

  Subcommand Ship() {
    return {.name = "ship",
            .summary = "Send this host's changes to the fleet",
            .help = kShipHelp,
            .parameters =
                {Parsed("--socket", ship_.socket, ParseSocketPath,
                        "Default: $HITD_SOCKET, the user's, the system's")
                     .Taking("PATH"),
                 Text("--prefix", ship_.prefix, kPrefixHelp).Taking("PREFIX"),
                 Parsed("--every", ship_.every, ParseInterval, "Go on shipping at this interval")
                     .Taking("DURATION"),
                 Parsed("--host", ship_.host, ParseHostName,
                        "Its name in the fleet; by default, its own")
                     .Taking("NAME"),
                 Flag("--full", ship_.claim, Claim::kFull, "Send everything, to heal lost data"),
                 Flag("--restored", ship_.claim, Claim::kRestored,
                      "This store replaces the later one that the fleet knows")
                     .Excluding({"--full"}),
                 Flag("--cloned", ship_.claim, Claim::kCloned,
                      "This store is a copy: ship only what it counts itself")
                     .Excluding({"--full", "--restored"}),
                 Parsed("--inherited", ship_.inherited, ParseSocketPath,
                        "What a clone leaves out: start (the default), now, nothing, or a socket")
                     .Taking("SOURCE")},
            .run = Running(RunShip, ship_)};
  }

  Subcommand Get() {
    return Query("get", "Print fleet-wide totals", RunGet,
                 {Texts("KEY", query_.keys, "The counters").Required()});
  }

  Subcommand Sum() {
    return Query("sum", "Add up counters' totals, or their hits in a period", RunSum,
                 WithPeriod({Text("PREFIX", query_.subject, kPrefixHelp), Zone()}, query_.range));
  }

  Subcommand Top() {
    return Query("top", "Rank counters by total, or by hits in a period", RunTop,
                 WithPeriod({Text("PREFIX", query_.subject, kPrefixHelp),
                             Parsed("-n", query_.rows, ParseUpTo<kMaxTopRows>,
                                    "How many to show; by default, 10")
                                 .Taking("N"),
                             Zone()},
                            query_.range));
  }

  Subcommand History() {
    return Query("history", "Chart a counter's hits by minute, hour or day", RunHistory,
                 WithHistoryRange({Text("KEY", query_.subject, "The counter").Required(), Zone()},
                                  query_.range));
  }

  Subcommand Status() {
    return {.name = "status",
            .summary = "Show each host's lag",
            .help = kStatusHelp,
            .prints_csv = true,
            .parameters = {SilentAfter()},
            .run = Running(RunStatus, query_.silent_after)};
  }

  Subcommand Retire() {
    return {.name = "retire",
            .summary = "Stop expecting shipments from a host",
            .help = kRetireHelp,
            .parameters = {Text("HOST", query_.subject, "As status names it").Required()},
            .run = Running(RunRetire, query_.subject)};
  }

  Subcommand Prune() {
    return {.name = "prune",
            .summary = "Free the disk that old history and dead counters take",
            .help = kPruneHelp,
            .parameters = {Parsed("--dead-for", grace_, ParseTimeSpan,
                                  "Longer than any request can be delayed; by default, 1d")
                               .Taking("DURATION")},
            .run = Running(RunPrune, grace_)};
  }

  Subcommand Query(const char* name, const char* summary,
                   Outcome (*command)(const Context&, const QueryOptions&),
                   std::vector<Parameter> parameters) {
    parameters.push_back(Flag("--by-host", query_.by_host, "Keep the hosts' counts apart"));
    parameters.push_back(SilentAfter());
    return {.name = name,
            .summary = summary,
            .help = kQueryHelp,
            .prints_csv = true,
            .parameters = std::move(parameters),
            .run = Running(command, query_)};
  }

  Parameter Zone() {
    return Text("--zone", query_.zone, "For times and days; by default, the hosts', else yours")
        .Taking("NAME");
  }

  Parameter SilentAfter() {
    return Parsed("--silent-after", query_.silent_after, ParseTimeSpan,
                  "The lag to flag; by default, 3 intervals and 30s, or for cron, 5m")
        .Taking("DURATION");
  }

  template <typename Command, typename Options>
  std::function<ExitStatus(const Invocation&)> Running(Command* command, const Options& options) {
    return [this, command, &options](const Invocation& invocation) {
      absl::StatusOr<std::vector<Endpoint>> servers = ResolveEndpoints(endpoint_);
      if (!servers.ok()) return invocation.Fail(servers.status());
      const Outcome outcome = command({invocation, *std::move(servers)}, options);
      return outcome.ok() ? *outcome : invocation.Fail(outcome.status());
    };
  }

  EndpointWords endpoint_;
  InitOptions init_;
  ShipOptions ship_;
  QueryOptions query_;
  Duration grace_ = std::chrono::days(1);
};

}  // namespace
}  // namespace hitd::fleet

int main(int argc, char** argv) {
  hitd::Invocation invocation;
  hitd::fleet::FleetProgram program;
  return static_cast<int>(
      hitd::RunCommandLine(program.Declare(), invocation, {argv + 1, argv + argc}));
}
