#include "daemon/monitoring/figures.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>

#include <fmt/format.h>
#include <uv.h>

#include "daemon/commands/arguments.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

// None is negative, unless the wall clock has been set back.
template <typename T>
Figure Number(const char* name, T value, Metric metric = {}) {
  return {name, static_cast<uint64_t>(std::max(value, T{})), metric};
}

int64_t UptimeSeconds(const ServerState& server) {
  return std::chrono::floor<std::chrono::seconds>(server.clock.Now() - server.started).count();
}

Figures ServerFigures(ServerState& server) {
  return {
      {"redis_version", std::string(kRedisVersion)},
      {"redis_mode", "standalone"},
      {"hitd_version", HITD_VERSION},
      Number("process_id", getpid()),
      Number("uptime_in_seconds", UptimeSeconds(server),
             {"hitd_uptime_seconds", "Time since the daemon began to serve."}),
      {"socket", server.settings.socket.string()},
      {"data_dir", server.settings.data_dir.string()},
      {"metrics_address", server.metrics_address},
  };
}

Figures ClientFigures(ServerState& server) {
  return {
      Number("connected_clients", server.connections.open,
             {"hitd_connections", "Clients that are connected."}),
      Number("maxclients", server.settings.max_connections,
             {"hitd_connections_limit", "How many clients may be connected at once."}),
      Number("client_buffer_bytes", server.connections.buffer_bytes,
             {"hitd_client_buffer_bytes", "Memory for the clients' requests and replies."}),
  };
}

Figures MemoryFigures(ServerState& server) {
  const StoreStats stats = server.store.stats();
  size_t resident_bytes = 0;
  uv_resident_set_memory(&resident_bytes);
  return {
      Number("used_memory", stats.table_bytes,
             {"hitd_memory_table_bytes", "Memory for keys and their values."}),
      Number("used_memory_rss", resident_bytes,
             {"hitd_memory_resident_bytes", "Resident memory of the whole process."}),
      Number("maxmemory", server.settings.memory_bytes,
             {"hitd_memory_limit_bytes", "The value of --memory."}),
      Number("value_bytes", server.store.keyspace().value_bytes(),
             {"hitd_values_bytes", "Size of the values that are not counters."}),
      Number("values_quota", server.settings.values_quota_bytes,
             {"hitd_values_quota_bytes", "The value of --values-quota."}),
      Number("keys_in_memory", stats.keys_in_memory,
             {"hitd_keys_in_memory", "Keys that can be used without a disk read."}),
      Number("warming_up", stats.warming_up,
             {"hitd_warming_up", "1 while the totals are being loaded after a start."}),
  };
}

Figures PersistenceFigures(ServerState& server) {
  const StoreStats stats = server.store.stats();
  const CompactionStats& compaction = stats.compaction;
  // Asks afresh, since the disk may have changed since the last write.
  const bool refused = server.store.AdmitWrite(1) == Store::Admission::kRefused;
  const int64_t age_s = compaction.last_time_ms == 0
                            ? UptimeSeconds(server)
                            : (server.clock.UnixMs() - compaction.last_time_ms) / 1000;
  return {
      Number("loading", false),
      {"sync", FormatSync(server.settings.sync_interval)},
      Number("writes_refused", refused,
             {"hitd_writes_refused", "1 while the disk does not take writes."}),
      {"refusal_cause", refused ? std::string(server.store.refusal().message()) : ""},
      Number("log_bytes", stats.log_bytes,
             {"hitd_log_backlog_bytes", "Size of the log that is not compacted yet."}),
      Number("totals_bytes", compaction.totals_bytes,
             {"hitd_totals_bytes", "Size of the database on disk."}),
      Number("history_bytes", compaction.history_bytes,
             {"hitd_history_bytes", "The part of the database that is history."}),
      Number("compactions", compaction.count,
             {"hitd_compactions_total", "Compactions that succeeded."}),
      Number("compaction_failures", compaction.failures,
             {"hitd_compaction_failures_total", "Compactions that failed."}),
      Number("compaction_in_progress", stats.compacting,
             {"hitd_compaction_in_progress", "1 while a compaction runs."}),
      Number("last_compaction_time", compaction.last_time_ms / 1000),
      Number("compaction_age_seconds", age_s,
             {"hitd_compaction_age_seconds",
              "Time since the last compaction that succeeded, or since the start."}),
  };
}

Figures StatsFigures(ServerState& server) {
  const StoreStats stats = server.store.stats();
  const SyncStats& syncs = server.store.log().sync_stats();
  return {
      Number("total_connections_received", server.connections.accepted,
             {"hitd_connections_accepted_total", "Clients that were accepted."}),
      Number("rejected_connections", server.connections.rejected,
             {"hitd_connections_refused_total", "Clients turned away at --max-connections."}),
      Number("evicted_clients", server.connections.evicted,
             {"hitd_connections_evicted_total", "Clients cut off for the size of their buffers."}),
      Number("total_commands_processed", server.command_count,
             {"hitd_commands_total", "Commands that were run."}),
      Number("total_increments", server.store.keyspace().increment_count(),
             {"hitd_increments_total", "Increments that were applied, whatever their amount."}),
      Number("refused_writes", server.refused_write_count,
             {"hitd_refused_writes_total", "Writes that the disk had no room for or failed."}),
      Number("unanswered_errors", server.unanswered_errors.count(),
             {"hitd_unanswered_errors_total", "Refusals that a one-way client never saw."}),
      // Prometheus gets these as histograms.
      Number("log_syncs", syncs.time_us.count),
      Number("sync_p50_us", syncs.time_us.Covering(50)),
      Number("sync_p99_us", syncs.time_us.Covering(99)),
      Number("sync_max_us", syncs.time_us.max),
      Number("batches", syncs.changes.count),
      Number("batched_changes", syncs.changes.sum),
      Number("expired_keys", stats.expired_keys,
             {"hitd_expired_keys_total", "Keys that were deleted after their expiry."}),
      Number("cold_reads", stats.cold_reads,
             {"hitd_cold_reads_total", "Keys that had to be looked up on disk."}),
      Number("keys_gone_cold", stats.evictions,
             {"hitd_keys_gone_cold_total", "Keys that left memory, and stay on disk."}),
  };
}

Figures ReplicationFigures(ServerState& /*server*/) {
  return {{"role", "master"}, Number("connected_slaves", 0)};
}

Figures KeyspaceFigures(ServerState& server) {
  Figures figures;
  for (Space database = 0; database < kDatabaseCount; ++database) {
    const Census& census = server.store.keyspace().ReadCensus(database);
    if (census.keys == 0) continue;
    figures.push_back(
        {fmt::format("db{}", database),
         fmt::format("keys={},expires={},avg_ttl=0", census.keys, census.expiring_keys)});
  }
  return figures;
}

constexpr auto kSections = std::to_array<FigureSection>({
    {"Server", ServerFigures},
    {"Clients", ClientFigures},
    {"Memory", MemoryFigures},
    {"Persistence", PersistenceFigures},
    {"Stats", StatsFigures},
    {"Replication", ReplicationFigures},
    {"Keyspace", KeyspaceFigures},
});

}  // namespace

std::span<const FigureSection> FigureSections() { return kSections; }

}  // namespace hitd::daemon
