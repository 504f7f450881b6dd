#include "tools/fleet/query/hosts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;
using State = Host::State;

constexpr int64_t kMissedIntervals = 3;
constexpr int64_t kGraceS = 30;
constexpr int64_t kSingleRunPatienceS = 300;

// A confirmation that has reached only some shards leaves all the rows in place.
bool IsHalfConfirmed(const OriginRecords& records, const Shards& shards) {
  const Shipment* begun = records.OnEveryShard(Kind::kBegun, shards);
  return begun != nullptr && begun->is_full &&
         begun->stamp == records.LatestStamp(Kind::kConfirmed);
}

// A shard that has lost this record has lost rows too, which nobody has accepted yet.
bool IsRetired(const OriginRecords& records, const Shards& shards) {
  const Shipment* retired = records.OnEveryShard(Kind::kRetired, shards);
  return retired != nullptr && retired->stamp >= records.Head()->stamp;
}

Host HostOf(const OriginRecords& records, const Fleet& fleet,
            std::optional<std::chrono::milliseconds> silent_after) {
  const Shipment& head = *records.Head();
  const Shipment* confirmed = records.Latest(Kind::kConfirmed);
  const Shipment* held = records.Held(fleet.shards);
  if (held == nullptr && IsHalfConfirmed(records, fleet.shards)) held = confirmed;

  Host host = {.name = head.host, .head = head.stamp, .shipment = head};
  if (confirmed != nullptr) host.shipment = held != nullptr ? *held : *confirmed;
  host.lag_s = std::max<int64_t>(fleet.now - host.shipment.fleet_time, 0);
  const std::chrono::seconds patience(
      head.every_s == 0 ? kSingleRunPatienceS : kMissedIntervals * head.every_s + kGraceS);
  if (IsRetired(records, fleet.shards)) {
    host.state = State::kRetired;
  } else if (confirmed == nullptr) {
    host.state = State::kStarting;
  } else if (held == nullptr) {
    host.state = State::kDamaged;
  } else if (std::chrono::seconds(host.lag_s) > silent_after.value_or(patience)) {
    host.state = State::kSilent;
  }
  return host;
}

}  // namespace

std::string_view StateName(State state) {
  constexpr std::array kNames = {"current", "starting", "silent", "damaged", "retired"};
  return kNames.at(static_cast<size_t>(state));
}

const Host* Roster::Find(uint64_t origin) const {
  const auto found = std::ranges::find_if(
      hosts, [origin](const Host& host) { return host.shipment.origin == origin; });
  return found == hosts.end() ? nullptr : &*found;
}

std::string Roster::Floor() const {
  // The first pair matches no origin. It makes both arrays 64 bits wide, and never empty.
  std::vector<uint64_t> origins = {UINT64_MAX - 1};
  std::vector<Stamp> floors = {UINT64_MAX};
  for (const Host& host : hosts) {
    origins.push_back(host.shipment.origin);
    floors.push_back(host.shipment.floor);
  }
  return fmt::format("transform(origin, [{}], [{}], toUInt64(0))", fmt::join(origins, ","),
                     fmt::join(floors, ","));
}

absl::StatusOr<Roster> ReadRoster(ClickHouse& server,
                                  std::optional<std::chrono::milliseconds> silent_after) {
  HITD_ASSIGN_OR_RETURN(const Origins origins, ReadOrigins(server));
  Roster roster;
  HITD_ASSIGN_OR_RETURN(roster.fleet, ReadFleet(server));
  std::map<std::string, int> namesakes;
  for (const auto& [origin, records] : origins) {
    if (records.Head() == nullptr) continue;
    ++namesakes[roster.hosts.emplace_back(HostOf(records, roster.fleet, silent_after)).name];
  }
  for (Host& host : roster.hosts) {
    if (namesakes[host.name] > 1) host.name += fmt::format("/{:08x}", host.shipment.origin >> 32);
  }
  std::ranges::sort(roster.hosts, {}, &Host::name);
  return roster;
}

}  // namespace hitd::fleet
