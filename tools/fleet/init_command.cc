#include <fmt/core.h>

#include "client/terminal/quantities.h"
#include "storage/status_macros.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/tables/schema.h"
#include "tools/fleet/tables/settings.h"

namespace hitd::fleet {
namespace {

// The same as hitd's.
constexpr PerUnit<int64_t> kDefaultKeepDays = {{2, 90, 1827}};

absl::Status CheckRetention(const InitOptions& options) {
  constexpr PerUnit<std::chrono::seconds> kShortest = {
      {std::chrono::minutes(1), std::chrono::hours(1), std::chrono::days(1)}};
  for (const Resolution unit : kUnits) {
    const std::optional<Duration>& keep = options.keep[unit];
    if (keep && (*keep < kShortest[unit] || *keep > std::chrono::days(kMaxKeepDays[unit]))) {
      return absl::InvalidArgumentError(fmt::format("--keep-{0}s must be from one {0} to {1}d",
                                                    ResolutionName(unit), kMaxKeepDays[unit]));
    }
  }
  return absl::OkStatus();
}

// `old` is the server's own, or for a new one, the cluster's.
Settings Revised(const std::optional<Settings>& old, bool is_in_use, const InitOptions& options) {
  Settings settings = {.cluster = options.cluster};
  if (old) {
    settings.revision = old->revision + 1;
    if (is_in_use) settings.kept_from = old->Cutoffs(old->read_at);
  }
  for (const Resolution unit : kUnits) {
    settings.keep_s[unit] = old ? old->keep_s[unit] : kDefaultKeepDays[unit] * kSecondsPerDay;
    if (options.keep[unit]) settings.keep_s[unit] = *options.keep[unit] / std::chrono::seconds(1);
  }
  return settings;
}

absl::Status CreateTables(ClickHouse& server, const InitOptions& options) {
  HITD_RETURN_IF_ERROR(ReadShards(server, options.cluster).status());
  HITD_ASSIGN_OR_RETURN(const std::optional<Settings> old, ReadOwnSettings(server));
  if (old && old->cluster != options.cluster) {
    return absl::FailedPreconditionError(fmt::format(
        "{} is already set up {}; repeat that, or choose another --database", server.endpoint().url,
        old->cluster.empty() ? "without --cluster" : "with --cluster " + old->cluster));
  }
  for (const std::string& statement :
       SchemaStatements(server.endpoint().database, options.cluster)) {
    HITD_RETURN_IF_ERROR(server.Execute(statement));
  }
  return absl::OkStatus();
}

absl::Status SetRetention(ClickHouse& server, const InitOptions& options) {
  HITD_ASSIGN_OR_RETURN(std::optional<Settings> old, ReadOwnSettings(server));
  if (!old) {
    HITD_ASSIGN_OR_RETURN(old, ReadAnySettings(server));
  }
  HITD_ASSIGN_OR_RETURN(
      const Result shipments,
      server.Select(fmt::format("SELECT origin FROM {} LIMIT 1",
                                server.Table(LocalTable("shipments", options.cluster)))));
  return WriteOwnSettings(server, Revised(old, !shipments.rows.empty(), options));
}

}  // namespace

Outcome RunInit(const Context& context, const InitOptions& options) {
  HITD_RETURN_IF_ERROR(CheckRetention(options));
  // A new server can read the others' retention only once all have the tables.
  for (const auto step : {CreateTables, SetRetention}) {
    for (const Endpoint& endpoint : context.servers) {
      ClickHouse server(endpoint);
      HITD_RETURN_IF_ERROR(step(server, options));
    }
  }
  ClickHouse server(context.servers.front());
  const absl::Status whole = ReadFleet(server).status();
  if (!whole.ok() && !absl::IsNotFound(whole)) return whole;
  const int64_t count = std::ssize(context.servers);
  if (context.invocation.json) {
    return PrintResult(JsonLine({{"servers", count}, {"ready", whole.ok()}}));
  }
  return PrintResult(
      fmt::format("Set up {}. {}\n", FormatCount(count, "server"),
                  whole.ok() ? "Now run `hit-fleet ship` on each host, and `hit-fleet prune` daily."
                             : "The cluster has more: run the same command with their URLs."));
}

}  // namespace hitd::fleet
