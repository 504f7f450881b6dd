// What the fleet knows of each origin. Every shard keeps its own copy beside the rows, so a shard
// that loses the rows loses the record of them too, and that shows.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/tables/settings.h"
#include "tools/fleet/tables/units.h"

namespace hitd::fleet {

// Names one attempt at a shipment. Above its random low bits it rises, and is at least the Unix
// time. So two copies of a store never choose the same one, however far each has come.
using Stamp = uint64_t;
inline constexpr int kStampRandomBits = 28;

// How far an origin's history in the fleet can be trusted.
struct Coverage {
  UnitTimes known_from;    // Earlier buckets left the host before they were shipped.
  UnitTimes regular_from;  // Earlier buckets may follow another zone.
};

struct Shipment {
  // Only the latest of each kind is kept. The last two use nothing but their stamp.
  enum class Kind : int8_t {
    kBegun,      // Written before the first row.
    kConfirmed,  // Written after the last.
    kResend,     // Rows up to this stamp may be wrong until a later full shipment.
    kRetired,    // No shipment after this one is expected.
  };

  uint64_t origin = 0;
  Kind kind = Kind::kBegun;
  uint64_t slot = 0;
  Stamp stamp = 0;
  std::string layout;
  std::string host;
  std::string socket;
  std::string prefix;
  std::string zone;
  std::string store_id;
  int64_t version = 0;  // The store's.
  Stamp floor = 0;
  bool is_full = false;
  bool was_cut = false;    // One was cut short since the floor, so its rows may still arrive.
  int64_t fleet_time = 0;  // Just before the snapshot, by ClickHouse's clock,
  int64_t host_time = 0;   // and by the host's.
  int64_t every_s = 0;     // 0 for a single run.
  Coverage coverage;
};

// One origin's records, from all shards.
struct OriginRecords {
  // Null if there is none.
  const Shipment* Latest(Shipment::Kind kind) const;
  const Shipment* Head() const;  // The latest that was begun or confirmed.
  Stamp LatestStamp(Shipment::Kind kind) const;

  // The oldest of the shards' records of this kind. Null if some shard has none.
  const Shipment* OnEveryShard(Shipment::Kind kind, const Shards& shards) const;

  // The latest shipment that every shard holds in full.
  const Shipment* Held(const Shards& shards) const {
    return OnEveryShard(Shipment::Kind::kConfirmed, shards);
  }

  std::vector<Shipment> all;
};

using Origins = std::map<uint64_t, OriginRecords>;

absl::StatusOr<Origins> ReadOrigins(ClickHouse& server, std::optional<uint64_t> only = {});

// To every shard, whatever its slot and layout say.
absl::Status WriteShipment(ClickHouse& server, const Shards& shards, const Shipment& shipment);

}  // namespace hitd::fleet
