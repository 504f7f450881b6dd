#include "tools/fleet/query/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "client/terminal/quantities.h"
#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

constexpr size_t kMaxNamedHosts = 5;

std::string Listed(std::vector<std::string> hosts) {
  if (hosts.size() > kMaxNamedHosts) {
    const int64_t others = static_cast<int64_t>(hosts.size() - kMaxNamedHosts);
    hosts.resize(kMaxNamedHosts);
    hosts.push_back(FormatCount(others, "other"));
  }
  return fmt::format("{}", fmt::join(hosts, ", "));
}

}  // namespace

absl::StatusOr<Reader> Reader::Open(const Context& context, const QueryOptions& options) {
  Reader reader(context, options);
  HITD_ASSIGN_OR_RETURN(reader.roster, ReadRoster(reader.server, options.silent_after));
  std::vector<std::string> damaged;
  for (const Host& host : reader.roster.hosts) {
    if (host.state == Host::State::kDamaged) damaged.push_back(host.name);
  }
  if (damaged.empty()) return reader;
  return absl::DataLossError(
      fmt::format("a shard lacks the counts of {}, so any answer would be partial.\nEach host's "
                  "next shipment heals that. For one that is gone, `hit-fleet retire` accepts the "
                  "loss.",
                  Listed(std::move(damaged))));
}

absl::StatusOr<LocalClock> Reader::Clock(Timeline& timeline) const {
  if (!options_->zone) {
    return LocalClock::In(timeline.SharedZone(std::time(nullptr)).value_or("localtime"));
  }
  if (!options_->zone->empty() && Calendars().Find(*options_->zone) != nullptr) {
    return LocalClock::In(*options_->zone);
  }
  return absl::InvalidArgumentError(fmt::format(
      "--zone must be a name like Europe/Berlin or UTC; \"{}\" is not", *options_->zone));
}

std::string Reader::HostName(uint64_t origin) const {
  const Host* host = roster.Find(origin);
  return host != nullptr ? host->name : fmt::format("{:016x}", origin);
}

void Reader::AskAboutKeys(std::span<const std::string> keys) {
  for (const Host& host : roster.hosts) {
    const auto is_shipped = [&](const std::string& key) {
      return key.starts_with(host.shipment.prefix);
    };
    if (!std::ranges::all_of(keys, is_shipped)) partial_hosts_.push_back(host);
  }
}

void Reader::AskAboutPrefix(const std::string& prefix) {
  // A wider question to hosts that all ship the same prefix is about that one.
  const bool is_the_fleets = std::ranges::all_of(roster.hosts, [&](const Host& host) {
    const std::string& shipped = host.shipment.prefix;
    return shipped.starts_with(prefix) && shipped == roster.hosts.front().shipment.prefix;
  });
  if (!is_the_fleets) AskAboutKeys({&prefix, 1});
}

Output Reader::OutputWithHosts() const {
  std::vector<JsonObject> silent;
  for (const Host& host : roster.hosts) {
    if (host.needs_attention()) silent.push_back({{"host", host.name}, {"lag_s", host.lag_s}});
  }
  Output output = invocation_->output();
  output.more_json.push_back({"silent_hosts", std::move(silent)});
  std::vector<JsonObject> partial;
  partial.reserve(partial_hosts_.size());
  for (const Host& host : partial_hosts_) {
    partial.push_back({{"host", host.name}, {"prefix", host.shipment.prefix}});
  }
  output.more_json.push_back({"partial_hosts", std::move(partial)});
  return output;
}

void Reader::WarnOfHosts() const {
  if (roster.hosts.empty()) PrintError("no host has shipped yet");
  std::vector<std::string> partial;
  partial.reserve(partial_hosts_.size());
  for (const Host& host : partial_hosts_) {
    partial.push_back(fmt::format("{} (\"{}\")", host.name, host.shipment.prefix));
  }
  if (!partial.empty()) {
    PrintError("this lacks the counters outside the --prefix of " + Listed(std::move(partial)));
  }
  std::vector<std::string> silent;
  for (const Host& host : roster.hosts) {
    if (!host.needs_attention()) continue;
    silent.push_back(fmt::format("{} ({} for {})", host.name, StateName(host.state),
                                 FormatDuration(std::chrono::seconds(host.lag_s))));
  }
  if (silent.empty()) return;
  PrintError(fmt::format("this lacks the latest counts of {}; see `hit-fleet status`",
                         Listed(std::move(silent))));
}

}  // namespace hitd::fleet
