#include "tools/fleet/tables/schema.h"

#include <fmt/core.h>

namespace hitd::fleet {
namespace {

constexpr int64_t kPartitionsPerUnit = 1'000'000'000;
constexpr char kUnitColumn[] = "unit Enum8('minute' = 0, 'hour' = 1, 'day' = 2)";

class Statements {
 public:
  Statements(const std::string& database, const std::string& cluster)
      : database_(database), cluster_(cluster) {
    list.push_back(fmt::format("CREATE DATABASE IF NOT EXISTS `{}`", database));
  }

  std::string Local(std::string_view name) const { return Qualified(LocalTable(name, cluster_)); }
  std::string Qualified(std::string_view name) const {
    return fmt::format("`{}`.{}", database_, name);
  }

  void AddTable(const char* name, const std::string& columns, const std::string& order,
                const char* sharding) {
    list.push_back(
        fmt::format("CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = ReplacingMergeTree(stamp) {}",
                    Local(name), columns, order));
    Distribute(name, columns, fmt::format(", {}", sharding));
  }

  // Each shard works out its own part.
  void AddShardedView(const char* name, const std::string& columns, const std::string& query) {
    AddView(Local(name), query);
    Distribute(name, columns, "");
  }

  void AddView(const std::string& qualified_name, const std::string& query) {
    list.push_back(fmt::format("CREATE VIEW IF NOT EXISTS {} AS {}", qualified_name, query));
  }

  std::vector<std::string> list;

 private:
  void Distribute(const char* name, const std::string& columns, const std::string& sharding) {
    if (cluster_.empty()) return;
    list.push_back(fmt::format(
        "CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = Distributed('{}', '{}', '{}'{})",
        Qualified(name), columns, cluster_, database_, LocalTable(name, cluster_), sharding));
  }

  const std::string& database_;
  const std::string& cluster_;
};

void AddTables(Statements& statements) {
  statements.AddTable("total_rows",
                      "key String, origin UInt64, stamp UInt64, high Int64, low UInt32, "
                      "is_deleted UInt8, expires_at_ms Int64",
                      "ORDER BY (key, origin)", "cityHash64(key)");
  statements.AddTable(
      "history_rows",
      fmt::format(
          "{}, key String, start Int64, origin UInt64, stamp UInt64, high Int64, low UInt32",
          kUnitColumn),
      fmt::format(
          "PARTITION BY toInt64(toInt8(unit)) * {} + intDiv(start, {} * multiIf("
          "unit = 'minute', {}, unit = 'hour', {}, {})) ORDER BY (unit, key, start, origin)",
          kPartitionsPerUnit, kSecondsPerDay, kPartitionDays[Resolution::kMinute],
          kPartitionDays[Resolution::kHour], kPartitionDays[Resolution::kDay]),
      "cityHash64(key)");
  statements.AddTable(
      "shipments",
      "origin UInt64, kind Enum8('begun' = 0, 'confirmed' = 1, 'resend' = 2, 'retired' = 3), "
      "slot UInt64, stamp UInt64, layout String, host String, socket String, prefix String, "
      "zone String, store_id String, version Int64, "
      "floor UInt64, is_full UInt8, was_cut UInt8, fleet_time Int64, "
      "host_time Int64, every_s Int64, minutes_known_from Int64, minutes_regular_from Int64, "
      "hours_known_from Int64, hours_regular_from Int64, days_known_from Int64, "
      "days_regular_from Int64",
      "ORDER BY (origin, kind, slot)", "slot");
  statements.AddTable("settings",
                      "format UInt8, stamp UInt64, cluster String, keep_minutes_s Int64, "
                      "minutes_kept_from Int64, keep_hours_s Int64, hours_kept_from Int64, "
                      "keep_days_s Int64, days_kept_from Int64",
                      "ORDER BY format", "format");
}

// These are for dashboards. hit-fleet reads the tables, because ClickHouse 18 passes no condition
// into a view.
void AddViews(Statements& statements) {
  const std::string with_origins = fmt::format(
      "FINAL ANY LEFT JOIN (SELECT origin, argMax(host, stamp) AS origin_host, "
      "maxIf(floor, kind = 'confirmed') AS origin_floor FROM {} "
      "WHERE kind = 'begun' OR kind = 'confirmed' GROUP BY origin) AS origins USING (origin) "
      "WHERE stamp >= origin_floor",
      statements.Local("shipments"));
  statements.AddShardedView(
      "totals", "host String, key String, total Int64",
      fmt::format("SELECT origin_host AS host, key, high * 4294967296 + low AS total FROM {} {} "
                  "AND is_deleted = 0 "
                  "AND (expires_at_ms = 0 OR expires_at_ms > toInt64(now()) * 1000)",
                  statements.Local("total_rows"), with_origins));
  statements.AddShardedView(
      "history", fmt::format("host String, key String, {}, start Int64, hits Int64", kUnitColumn),
      fmt::format("SELECT origin_host AS host, key, unit, start, high * 4294967296 + low AS hits "
                  "FROM {} {}",
                  statements.Local("history_rows"), with_origins));
  statements.AddView(
      statements.Qualified("hosts"),
      fmt::format("SELECT argMaxIf(origin_host, origin_stamp, kind = 'confirmed') AS host, "
                  "toInt64(now()) - maxIf(origin_time, kind = 'confirmed') AS lag_s, "
                  "maxIf(origin_stamp, kind = 'retired') >= max(origin_stamp) AS is_retired "
                  "FROM (SELECT origin, kind, host AS origin_host, stamp AS origin_stamp, "
                  "fleet_time AS origin_time FROM {}) GROUP BY origin "
                  "HAVING countIf(kind = 'confirmed') > 0",
                  statements.Qualified("shipments")));
}

}  // namespace

std::vector<std::string> SchemaStatements(const std::string& database, const std::string& cluster) {
  Statements statements(database, cluster);
  AddTables(statements);
  AddViews(statements);
  return std::move(statements.list);
}

std::string LocalTable(std::string_view table, const std::string& cluster) {
  return fmt::format("{}{}", table, cluster.empty() ? "" : "_local");
}

bool IsPartitionBefore(int64_t partition, const UnitTimes& times) {
  const Resolution unit = kUnits.at(partition / kPartitionsPerUnit);
  return (partition % kPartitionsPerUnit + 1) * kPartitionDays[unit] * kSecondsPerDay <=
         times[unit];
}

}  // namespace hitd::fleet
