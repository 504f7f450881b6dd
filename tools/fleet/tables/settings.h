// What `init` chose, and how the cluster stands now.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/tables/units.h"

namespace hitd::fleet {

// One server's.
struct Settings {
  // Buckets that start before these times are not kept.
  UnitTimes Cutoffs(int64_t now) const;

  uint64_t revision = 0;
  std::string cluster;  // Empty for a server that stands alone.
  PerUnit<int64_t> keep_s;
  UnitTimes kept_from;  // A longer retention does not bring back what a shorter one let go.
  int64_t read_at = 0;  // By the server's clock.
};

// Nothing if `init` has not finished on this server.
absl::StatusOr<std::optional<Settings>> ReadOwnSettings(ClickHouse& server);
absl::Status WriteOwnSettings(ClickHouse& server, const Settings& settings);

// Those of some server in the cluster. Nothing if none has any, or if one lacks the tables.
absl::StatusOr<std::optional<Settings>> ReadAnySettings(ClickHouse& server);

struct Shards {
  // For each shard, a sharding key that leads to it.
  std::vector<uint64_t> slots = {0};
  // Changes when keys would go to other shards.
  std::string layout = "1";
};

absl::StatusOr<Shards> ReadShards(ClickHouse& server, const std::string& cluster);

struct Fleet {
  Shards shards;
  UnitTimes cutoffs;  // The latest of any shard.
  int64_t now = 0;    // By ClickHouse's clock, which every host and reader shares.
};

// Fails unless every shard answers, and all have the same retention.
absl::StatusOr<Fleet> ReadFleet(ClickHouse& server);

}  // namespace hitd::fleet
