#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <iterator>
#include <string>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <uv.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

class Fields {
 public:
  template <typename T>
  void Add(std::string_view name, const T& value) {
    std::string line = fmt::format("{}:{}", name, value);
    std::ranges::replace_if(
        line, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
    text += line + "\r\n";
  }
  void Add(std::string_view name, bool value) { Add(name, static_cast<int>(value)); }

  std::string text;
};

void ServerSection(ServerState& server, Fields& fields) {
  const auto uptime = std::chrono::floor<std::chrono::seconds>(server.clock.Now() - server.started);
  fields.Add("redis_version", kRedisVersion);
  fields.Add("redis_mode", "standalone");
  fields.Add("hitd_version", HITD_VERSION);
  fields.Add("process_id", getpid());
  fields.Add("uptime_in_seconds", uptime.count());
  fields.Add("socket", server.settings.socket.string());
  fields.Add("data_dir", server.settings.data_dir.string());
}

void ClientsSection(ServerState& server, Fields& fields) {
  fields.Add("connected_clients", server.connections.open);
  fields.Add("maxclients", server.settings.max_connections);
  fields.Add("client_buffer_bytes", server.connections.buffer_bytes);
}

void MemorySection(ServerState& server, Fields& fields) {
  const StoreStats stats = server.store.stats();
  size_t resident_bytes = 0;
  uv_resident_set_memory(&resident_bytes);
  fields.Add("used_memory", stats.table_bytes);
  fields.Add("used_memory_rss", resident_bytes);
  fields.Add("maxmemory", server.settings.memory_bytes);
  fields.Add("value_bytes", server.store.keyspace().value_bytes());
  fields.Add("values_quota", server.settings.values_quota_bytes);
  fields.Add("keys_in_memory", stats.keys_in_memory);
  fields.Add("warming_up", stats.warming_up);
}

void PersistenceSection(ServerState& server, Fields& fields) {
  const StoreStats stats = server.store.stats();
  // Asks afresh, since the disk may have changed since the last write.
  const bool refused = server.store.AdmitWrite(1) == Store::Admission::kRefused;
  fields.Add("loading", false);
  fields.Add("sync", FormatSync(server.settings.sync_interval));
  fields.Add("writes_refused", refused);
  fields.Add("refusal_cause", refused ? std::string(server.store.refusal().message()) : "");
  fields.Add("log_bytes", stats.log_bytes);
  fields.Add("totals_bytes", stats.compaction.totals_bytes);
  fields.Add("compactions", stats.compaction.count);
  fields.Add("compaction_failures", stats.compaction.failures);
  fields.Add("compaction_in_progress", stats.compacting);
  fields.Add("last_compaction_time", stats.compaction.last_time_ms / 1000);
}

void StatsSection(ServerState& server, Fields& fields) {
  const StoreStats stats = server.store.stats();
  fields.Add("total_connections_received", server.connections.accepted);
  fields.Add("rejected_connections", server.connections.rejected);
  fields.Add("evicted_clients", server.connections.evicted);
  fields.Add("total_commands_processed", server.command_count);
  fields.Add("total_increments", server.store.keyspace().increment_count());
  fields.Add("refused_writes", server.refused_write_count);
  fields.Add("unanswered_errors", server.unanswered_error_count);
  fields.Add("log_syncs", stats.log_syncs);
  fields.Add("expired_keys", stats.expired_keys);
  fields.Add("cold_reads", stats.cold_reads);
  fields.Add("keys_gone_cold", stats.evictions);
}

void ReplicationSection(ServerState& /*server*/, Fields& fields) {
  fields.Add("role", "master");
  fields.Add("connected_slaves", 0);
}

void KeyspaceSection(ServerState& server, Fields& fields) {
  for (Space database = 0; database < kDatabaseCount; ++database) {
    const Census& census = server.store.keyspace().ReadCensus(database);
    if (census.keys == 0) continue;
    fields.Add(fmt::format("db{}", database),
               fmt::format("keys={},expires={},avg_ttl=0", census.keys, census.expiring_keys));
  }
}

struct Section {
  std::string_view title;
  void (*write)(ServerState&, Fields&);
};

constexpr std::array kSections = {
    Section{"Server", ServerSection},     Section{"Clients", ClientsSection},
    Section{"Memory", MemorySection},     Section{"Persistence", PersistenceSection},
    Section{"Stats", StatsSection},       Section{"Replication", ReplicationSection},
    Section{"Keyspace", KeyspaceSection},
};

bool IsWanted(const Section& section, Arguments names) {
  const std::string own_name = absl::AsciiStrToLower(std::string(section.title));
  return names.empty() || std::ranges::any_of(names, [&](std::string_view name) {
           return IsWord(name, own_name) || IsWord(name, "all") || IsWord(name, "default") ||
                  IsWord(name, "everything");
         });
}

void Info(Call& call) {
  Fields fields;
  for (const Section& section : kSections) {
    if (!IsWanted(section, call.arguments.subspan(1))) continue;
    fields.text += fmt::format("{}# {}\r\n", fields.text.empty() ? "" : "\r\n", section.title);
    section.write(call.server, fields);
  }
  call.reply.Text(fields.text);
}

constexpr std::array kCommands = {
    Command{"info", -1, Command::kNone, kNoKeys, Info, "Returns the server's state and figures."},
};

}  // namespace

std::span<const Command> InfoCommands() { return kCommands; }

}  // namespace hitd::daemon
