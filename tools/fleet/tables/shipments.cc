#include "tools/fleet/tables/shipments.h"

#include <fmt/core.h>

#include <algorithm>

#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;

constexpr char kColumns[] =
    "origin, toInt8(kind), slot, stamp, hex(layout), hex(host), hex(socket), hex(prefix), "
    "hex(zone), hex(store_id), version, floor, is_full, was_cut, fleet_time, host_time, every_s, "
    "minutes_known_from, minutes_regular_from, hours_known_from, hours_regular_from, "
    "days_known_from, days_regular_from";

Shipment ShipmentOf(Row& row) {
  Shipment shipment = {.origin = row.Unsigned(),
                       .kind = static_cast<Kind>(row.Signed()),
                       .slot = row.Unsigned(),
                       .stamp = row.Unsigned(),
                       .layout = row.Bytes(),
                       .host = row.Bytes(),
                       .socket = row.Bytes(),
                       .prefix = row.Bytes(),
                       .zone = row.Bytes(),
                       .store_id = row.Bytes(),
                       .version = row.Signed(),
                       .floor = row.Unsigned(),
                       .is_full = row.Unsigned() != 0,
                       .was_cut = row.Unsigned() != 0,
                       .fleet_time = row.Signed(),
                       .host_time = row.Signed(),
                       .every_s = row.Signed()};
  for (const Resolution unit : kUnits) {
    shipment.coverage.known_from[unit] = row.Signed();
    shipment.coverage.regular_from[unit] = row.Signed();
  }
  return shipment;
}

}  // namespace

const Shipment* OriginRecords::Latest(Kind kind) const {
  const Shipment* latest = nullptr;
  for (const Shipment& each : all) {
    if (each.kind == kind && (latest == nullptr || each.stamp > latest->stamp)) latest = &each;
  }
  return latest;
}

const Shipment* OriginRecords::Head() const {
  const bool is_underway = LatestStamp(Kind::kBegun) > LatestStamp(Kind::kConfirmed);
  return Latest(is_underway ? Kind::kBegun : Kind::kConfirmed);
}

Stamp OriginRecords::LatestStamp(Kind kind) const {
  const Shipment* latest = Latest(kind);
  return latest == nullptr ? 0 : latest->stamp;
}

const Shipment* OriginRecords::OnEveryShard(Kind kind, const Shards& shards) const {
  const Shipment* oldest = nullptr;
  for (const uint64_t slot : shards.slots) {
    const auto found = std::ranges::find_if(all, [&](const Shipment& each) {
      return each.kind == kind && each.slot == slot && each.layout == shards.layout;
    });
    if (found == all.end()) return nullptr;
    if (oldest == nullptr || found->stamp < oldest->stamp) oldest = &*found;
  }
  return oldest;
}

absl::StatusOr<Origins> ReadOrigins(ClickHouse& server, std::optional<uint64_t> only) {
  // After a change of layout, a slot's old record may remain on another shard than its new one.
  HITD_ASSIGN_OR_RETURN(Result result, server.Select(fmt::format(
                                           "SELECT {} FROM {} FINAL WHERE {} ORDER BY stamp DESC",
                                           kColumns, server.Table("shipments"),
                                           only ? fmt::format("origin = {}", *only) : "1")));
  Origins origins;
  for (Row& row : result.rows) {
    Shipment shipment = ShipmentOf(row);
    origins[shipment.origin].all.push_back(std::move(shipment));
  }
  return origins;
}

absl::Status WriteShipment(ClickHouse& server, const Shards& shards, const Shipment& shipment) {
  RowBinary rows;
  for (const uint64_t slot : shards.slots) {
    rows.Add(shipment.origin, static_cast<int8_t>(shipment.kind), slot, shipment.stamp,
             shards.layout, shipment.host, shipment.socket, shipment.prefix, shipment.zone,
             shipment.store_id, shipment.version, shipment.floor, shipment.is_full,
             shipment.was_cut, shipment.fleet_time, shipment.host_time, shipment.every_s);
    for (const Resolution unit : kUnits) {
      rows.Add(shipment.coverage.known_from[unit], shipment.coverage.regular_from[unit]);
    }
  }
  return server.Insert("shipments", rows);
}

}  // namespace hitd::fleet
