#include "tools/fleet/tables/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "storage/status_macros.h"
#include "tools/fleet/clickhouse/sql.h"
#include "tools/fleet/tables/schema.h"

namespace hitd::fleet {
namespace {

constexpr uint8_t kFormat = 1;

absl::StatusOr<std::vector<Settings>> ReadSettings(ClickHouse& server, const std::string& table) {
  HITD_ASSIGN_OR_RETURN(
      Result result,
      server.Select(fmt::format(
          "SELECT format, stamp, hex(cluster), keep_minutes_s, minutes_kept_from, keep_hours_s, "
          "hours_kept_from, keep_days_s, days_kept_from, toInt64(now()) FROM {} FINAL",
          server.Table(table))));
  std::vector<Settings> all;
  for (Row& row : result.rows) {
    if (row.Unsigned() != kFormat) {
      return absl::UnimplementedError("a newer hit-fleet made these tables; upgrade this one");
    }
    Settings& settings = all.emplace_back();
    settings.revision = row.Unsigned();
    settings.cluster = row.Bytes();
    for (const Resolution unit : kUnits) {
      settings.keep_s[unit] = row.Signed();
      settings.kept_from[unit] = row.Signed();
    }
    settings.read_at = row.Signed();
  }
  return all;
}

absl::Status NotSetUp() {
  return absl::NotFoundError("a server is not set up; run `hit-fleet init` on every one");
}

}  // namespace

UnitTimes Settings::Cutoffs(int64_t now) const {
  UnitTimes cutoffs;
  for (const Resolution unit : kUnits)
    cutoffs[unit] = std::max(kept_from[unit], now - keep_s[unit]);
  return cutoffs;
}

absl::StatusOr<std::optional<Settings>> ReadOwnSettings(ClickHouse& server) {
  HITD_ASSIGN_OR_RETURN(
      Result tables,
      server.Select(fmt::format("SELECT hex(name) FROM system.tables WHERE database = '{}' AND "
                                "name LIKE 'settings%' AND engine = 'ReplacingMergeTree'",
                                server.endpoint().database)));
  for (Row& row : tables.rows) {
    const std::string name = row.Bytes();
    if (name != LocalTable("settings", "") && name != LocalTable("settings", "any")) continue;
    HITD_ASSIGN_OR_RETURN(const std::vector<Settings> found, ReadSettings(server, name));
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

absl::StatusOr<std::optional<Settings>> ReadAnySettings(ClickHouse& server) {
  const absl::StatusOr<std::vector<Settings>> all = ReadSettings(server, "settings");
  if (!all.ok() && !absl::IsNotFound(all.status())) return all.status();
  if (!all.ok() || all->empty()) return std::nullopt;
  return all->front();
}

absl::Status WriteOwnSettings(ClickHouse& server, const Settings& settings) {
  RowBinary row;
  row.Add(kFormat, settings.revision, settings.cluster);
  for (const Resolution unit : kUnits) row.Add(settings.keep_s[unit], settings.kept_from[unit]);
  return server.Insert(LocalTable("settings", settings.cluster), row);
}

absl::StatusOr<Shards> ReadShards(ClickHouse& server, const std::string& cluster) {
  if (cluster.empty()) return Shards{};
  HITD_ASSIGN_OR_RETURN(
      Result result,
      server.Select(fmt::format("SELECT any(shard_weight), count() FROM system.clusters "
                                "WHERE cluster = {} GROUP BY shard_num ORDER BY shard_num",
                                BytesLiteral(cluster))));
  if (result.rows.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("{} knows no cluster \"{}\"; add it to <remote_servers> in the server's config",
                    server.endpoint().url, cluster));
  }
  Shards shards = {.slots = {}, .layout = ""};
  uint64_t slot = 0;
  for (Row& row : result.rows) {
    const uint64_t weight = row.Unsigned();
    if (weight == 0 || row.Unsigned() != 1) {
      return absl::InvalidArgumentError(fmt::format(
          "each shard of cluster \"{}\" must have one replica and a weight above 0; define such a "
          "cluster in <remote_servers>",
          cluster));
    }
    shards.layout += fmt::format("{}{}", slot == 0 ? "" : "+", weight);
    shards.slots.push_back(slot);
    slot += weight;
  }
  return shards;
}

absl::StatusOr<Fleet> ReadFleet(ClickHouse& server) {
  HITD_ASSIGN_OR_RETURN(const std::vector<Settings> all, ReadSettings(server, "settings"));
  if (all.empty()) return NotSetUp();
  Fleet fleet;
  HITD_ASSIGN_OR_RETURN(fleet.shards, ReadShards(server, all.front().cluster));
  if (all.size() != fleet.shards.slots.size()) return NotSetUp();
  for (const Settings& settings : all) {
    // Going by the shortest, a full shipment would drop the older history of every shard.
    if (settings.keep_s != all.front().keep_s) {
      return absl::FailedPreconditionError(
          "the servers differ in retention; run `hit-fleet init` with every server's URL, and with "
          "--keep-minutes, --keep-hours and --keep-days");
    }
    fleet.now = std::max(fleet.now, settings.read_at);
    const UnitTimes cutoffs = settings.Cutoffs(settings.read_at);
    for (const Resolution unit : kUnits) {
      fleet.cutoffs[unit] = std::max(fleet.cutoffs[unit], cutoffs[unit]);
    }
  }
  return fleet;
}

}  // namespace hitd::fleet
