#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "client/terminal/quantities.h"
#include "storage/status_macros.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/query/hosts.h"
#include "tools/fleet/tables/schema.h"

namespace hitd::fleet {
namespace {

constexpr std::chrono::hours kLongestMerge(12);
constexpr std::chrono::minutes kLongestWaitForMerge(10);
constexpr std::chrono::milliseconds kMergePollInterval(200);

struct Pruned {
  int64_t partitions = 0;
  int64_t totals = 0;
};

absl::StatusOr<int64_t> DropOldHistory(ClickHouse& server, const Settings& settings) {
  const std::string table = LocalTable("history_rows", settings.cluster);
  HITD_ASSIGN_OR_RETURN(
      Result partitions,
      server.Select(fmt::format("SELECT DISTINCT toInt64(partition) FROM system.parts "
                                "WHERE database = '{}' AND table = '{}' AND active",
                                server.endpoint().database, table)));
  int64_t dropped = 0;
  for (Row& row : partitions.rows) {
    const int64_t partition = row.Signed();
    if (!IsPartitionBefore(partition, settings.Cutoffs(settings.read_at))) continue;
    HITD_RETURN_IF_ERROR(server.Execute(
        fmt::format("ALTER TABLE {} DROP PARTITION {}", server.Table(table), partition)));
    ++dropped;
  }
  return dropped;
}

// ClickHouse 18 refuses while another merge is running.
absl::Status MergeWhole(ClickHouse& server, const std::string& table) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForMerge;
  for (;;) {
    absl::Status merged =
        server.Execute(fmt::format("OPTIMIZE TABLE {} FINAL", table), "optimize_throw_if_noop=1");
    if (!absl::IsResourceExhausted(merged) || std::chrono::steady_clock::now() > deadline) {
      return merged;
    }
    std::this_thread::sleep_for(kMergePollInterval);
  }
}

absl::StatusOr<int64_t> DeleteDeadTotals(ClickHouse& server, const Settings& settings,
                                         const Roster& roster, Duration grace) {
  const std::string table = server.Table(LocalTable("total_rows", settings.cluster));
  // A recent deletion stays, to outrank an older row that is still on its way.
  const uint64_t before = std::max<int64_t>(settings.read_at - grace / std::chrono::seconds(1), 0);
  const std::string is_dead = fmt::format(
      "stamp < {} OR (stamp < {} AND (is_deleted = 1 OR expires_at_ms BETWEEN 1 AND {}))",
      roster.Floor(), before << kStampRandomBits, before * 1000);
  HITD_ASSIGN_OR_RETURN(Result dead, server.Select(fmt::format(
                                         "SELECT count() FROM {} FINAL WHERE {}", table, is_dead)));
  const int64_t count = dead.rows.empty() ? 0 : dead.rows.front().Signed();
  if (count == 0) return 0;
  // Unless it is merged away first, an older row would come back when the dead one goes.
  HITD_RETURN_IF_ERROR(MergeWhole(server, table));
  HITD_RETURN_IF_ERROR(
      server.Execute(fmt::format("ALTER TABLE {} DELETE WHERE {}", table, is_dead)));
  return count;
}

absl::Status Prune(ClickHouse& server, Duration grace, Pruned& pruned) {
  HITD_ASSIGN_OR_RETURN(const Roster roster, ReadRoster(server));
  HITD_ASSIGN_OR_RETURN(const std::optional<Settings> settings, ReadOwnSettings(server));
  if (!settings) return absl::NotFoundError("a server is not set up; run `hit-fleet init` on it");
  HITD_ASSIGN_OR_RETURN(const int64_t partitions, DropOldHistory(server, *settings));
  HITD_ASSIGN_OR_RETURN(const int64_t totals, DeleteDeadTotals(server, *settings, roster, grace));
  pruned.partitions += partitions;
  pruned.totals += totals;
  return absl::OkStatus();
}

}  // namespace

Outcome RunPrune(const Context& context, Duration grace) {
  Pruned pruned;
  for (const Endpoint& endpoint : context.servers) {
    ClickHouse server(endpoint, kLongestMerge);
    HITD_RETURN_IF_ERROR(Prune(server, grace, pruned));
  }
  if (context.invocation.json) {
    return PrintResult(JsonLine({{"partitions", pruned.partitions}, {"totals", pruned.totals}}));
  }
  return PrintResult(fmt::format("Dropped {} of old history, and began deleting {}.\n",
                                 FormatCount(pruned.partitions, "partition"),
                                 FormatCount(pruned.totals, "dead total")));
}

}  // namespace hitd::fleet
