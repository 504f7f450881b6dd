#pragma once

#include <absl/status/statusor.h>

#include <cstdint>

#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/ship/ship_options.h"

namespace hitd::fleet {

struct ShipReport {
  bool is_full = false;
  int64_t counters = 0;
  int64_t buckets = 0;
};

// One shipment. It may be cut short at any point, and the next one makes up for that. Only after
// kAborted is trying again useless. Resets `options.claim` once the fleet has heard of it.
absl::StatusOr<ShipReport> Ship(ClickHouse& server, ShipOptions& options);

}  // namespace hitd::fleet
