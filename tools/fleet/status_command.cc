#include <fmt/core.h>

#include <algorithm>

#include "client/cli/views/rows.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "storage/status_macros.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/query/hosts.h"

namespace hitd::fleet {
namespace {

constexpr int64_t kUnprunedDays = 7;

std::string AsTable(const Roster& roster, const Screen& screen) {
  using Align = Table::Align;
  Table table({Align::kLeft, Align::kLeft, Align::kRight, Align::kLeft, Align::kLeft});
  table.AddRow({"HOST", "STATE", "LAG", "ZONE", "PREFIX"});
  for (const Host& host : roster.hosts) {
    table.AddRow({host.name, std::string(StateName(host.state)),
                  FormatDuration(std::chrono::seconds(host.lag_s)), host.shipment.zone,
                  host.shipment.prefix});
  }
  return table.Render(screen.columns);
}

std::string AsJson(const Roster& roster) {
  std::vector<JsonObject> hosts;
  hosts.reserve(roster.hosts.size());
  for (const Host& host : roster.hosts) {
    hosts.push_back({{"host", host.name},
                     {"state", std::string(StateName(host.state))},
                     {"lag_s", host.lag_s},
                     {"zone", host.shipment.zone},
                     {"prefix", host.shipment.prefix},
                     {"origin", fmt::format("{:016x}", host.shipment.origin)}});
  }
  return JsonArrayLine(hosts);
}

std::string Render(const Roster& roster, const Output& output) {
  if (output.format == Format::kTerminal) return AsTable(roster, output.screen);
  if (output.format == Format::kJson) return AsJson(roster);
  Rows rows(output);
  rows.Heading({"host", "state", "lag_s", "zone", "prefix"});
  for (const Host& host : roster.hosts) {
    rows.Text(host.name).Verbatim(StateName(host.state)).Count(host.lag_s);
    rows.Text(host.shipment.zone).Text(host.shipment.prefix).End();
  }
  return rows.text();
}

absl::Status WarnIfUnpruned(ClickHouse& server, const Fleet& fleet) {
  HITD_ASSIGN_OR_RETURN(const Result old,
                        server.Select(fmt::format(
                            "SELECT start FROM {} WHERE unit = 'minute' AND start < {} LIMIT 1",
                            server.Table("history_rows"),
                            fleet.cutoffs[Resolution::kMinute] - kUnprunedDays * kSecondsPerDay)));
  if (!old.rows.empty()) {
    PrintError("old history is piling up; run `hit-fleet prune` daily, with every server's URL");
  }
  return absl::OkStatus();
}

}  // namespace

Outcome RunStatus(const Context& context, std::optional<Duration> silent_after) {
  ClickHouse server(context.servers.front());
  HITD_ASSIGN_OR_RETURN(const Roster roster, ReadRoster(server, silent_after));
  HITD_RETURN_IF_ERROR(WarnIfUnpruned(server, roster.fleet));
  const std::string text = Render(roster, context.invocation.output());
  if (roster.hosts.empty()) return PrintRefusal(text, "no host has shipped yet");
  const int64_t ailing = std::ranges::count_if(roster.hosts, &Host::needs_attention);
  if (ailing == 0) return PrintResult(text);
  return PrintRefusal(
      text, fmt::format("the fleet is not up to date with {}; see the shipper's log there, or use "
                        "`hit-fleet retire` for one that is gone",
                        FormatCount(ailing, "host")));
}

Outcome RunRetire(const Context& context, const std::string& host) {
  ClickHouse server(context.servers.front());
  HITD_ASSIGN_OR_RETURN(const Roster roster, ReadRoster(server));
  const auto found = std::ranges::find(roster.hosts, host, &Host::name);
  if (found == roster.hosts.end()) {
    return absl::NotFoundError(
        fmt::format("the fleet has no host \"{}\"; `hit-fleet status` lists them", host));
  }
  HITD_RETURN_IF_ERROR(WriteShipment(
      server, roster.fleet.shards,
      {.origin = found->shipment.origin, .kind = Shipment::Kind::kRetired, .stamp = found->head}));
  return PrintResult(context.invocation.json ? JsonLine({{"retired", host}}) : "");
}

}  // namespace hitd::fleet
