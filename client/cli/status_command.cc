#include <absl/strings/str_cat.h>
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "client/cli/commands.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

enum class Kind { kText, kInteger, kFlag };

struct InfoField {
  const char* name;
  Kind kind;
};

// What scripts get, after the numbers of keys, under the names that INFO uses.
constexpr auto kFields = std::to_array<InfoField>({
    {"hitd_version", Kind::kText},
    {"process_id", Kind::kInteger},
    {"uptime_in_seconds", Kind::kInteger},
    {"socket", Kind::kText},
    {"data_dir", Kind::kText},
    {"metrics_address", Kind::kText},
    {"sync", Kind::kText},
    {"writes_refused", Kind::kFlag},
    {"refusal_cause", Kind::kText},
    {"refused_writes", Kind::kInteger},
    {"connected_clients", Kind::kInteger},
    {"maxclients", Kind::kInteger},
    {"rejected_connections", Kind::kInteger},
    {"evicted_clients", Kind::kInteger},
    {"used_memory_rss", Kind::kInteger},
    {"maxmemory", Kind::kInteger},
    {"value_bytes", Kind::kInteger},
    {"values_quota", Kind::kInteger},
    {"keys_in_memory", Kind::kInteger},
    {"warming_up", Kind::kFlag},
    {"log_bytes", Kind::kInteger},
    {"totals_bytes", Kind::kInteger},
    {"history_bytes", Kind::kInteger},
    {"compactions", Kind::kInteger},
    {"compaction_failures", Kind::kInteger},
    {"compaction_in_progress", Kind::kFlag},
    {"last_compaction_time", Kind::kInteger},
    {"compaction_age_seconds", Kind::kInteger},
    {"total_commands_processed", Kind::kInteger},
    {"total_increments", Kind::kInteger},
    {"log_syncs", Kind::kInteger},
    {"sync_p50_us", Kind::kInteger},
    {"sync_p99_us", Kind::kInteger},
    {"sync_max_us", Kind::kInteger},
    {"batches", Kind::kInteger},
    {"batched_changes", Kind::kInteger},
    {"cold_reads", Kind::kInteger},
    {"unanswered_errors", Kind::kInteger},
});

int64_t Number(const ServerInfo& info, const char* name) { return info.Integer(name).value_or(0); }

// Only those that hold any.
std::vector<std::pair<int, int64_t>> KeysByDatabase(const ServerInfo& info) {
  std::vector<std::pair<int, int64_t>> counts;
  for (int database = 0; database < ServerInfo::kDatabases; ++database) {
    if (const int64_t keys = info.KeyCount(database); keys > 0) counts.emplace_back(database, keys);
  }
  return counts;
}

std::string AsJson(const ServerInfo& info) {
  JsonObject object = {{"keys", info.KeyCount()}};
  for (const auto& [database, keys] : KeysByDatabase(info)) {
    object.push_back({fmt::format("db{}_keys", database), keys});
  }
  for (const auto& [name, kind] : kFields) {
    const std::optional<int64_t> number = info.Integer(name);
    if (kind == Kind::kText) {
      object.push_back({name, info.Text(name)});
    } else if (!number) {
      object.push_back({name, nullptr});
    } else if (kind == Kind::kFlag) {
      object.push_back({name, *number != 0});
    } else {
      object.push_back({name, *number});
    }
  }
  return JsonLine(object);
}

std::string AsPlainLines(const ServerInfo& info) {
  std::string text = fmt::format("keys\t{}\n", info.KeyCount());
  for (const auto& [database, keys] : KeysByDatabase(info)) {
    text += fmt::format("db{}_keys\t{}\n", database, keys);
  }
  for (const InfoField& field : kFields) {
    text += fmt::format("{}\t{}\n", field.name, Printable(info.Text(field.name)));
  }
  return text;
}

std::string DescribeWrites(const ServerInfo& info) {
  if (Number(info, "writes_refused") != 0) return "REFUSED";
  if (info.Text("sync") == "always") return "accepted, synced before each reply";
  return fmt::format("accepted, synced every {}", info.Text("sync"));
}

std::string DescribeMemory(const ServerInfo& info) {
  std::string text = fmt::format("{} resident", FormatBytes(Number(info, "used_memory_rss")));
  if (const int64_t limit = Number(info, "maxmemory"); limit > 0) {
    absl::StrAppend(&text, ", limit ", FormatBytes(limit));
  }
  if (Number(info, "warming_up") != 0) text += ", still loading the totals";
  return text;
}

std::string DescribeCompactions(const ServerInfo& info) {
  std::string text = "none since the start";
  if (Number(info, "compactions") > 0) {
    text =
        fmt::format("{}, the last {} ago", FormatCount(Number(info, "compactions")),
                    FormatDuration(std::chrono::seconds(Number(info, "compaction_age_seconds"))));
  }
  if (Number(info, "compaction_in_progress") != 0) text += ", one running now";
  return text;
}

std::string DescribeSyncs(const ServerInfo& info) {
  const auto ms = [&info](const char* name) {
    return static_cast<double>(Number(info, name)) / 1000;
  };
  const int64_t batches = Number(info, "batches");
  if (batches == 0) return "none with changes since the start";
  return fmt::format(
      "{} of {} on average; half within {:g} ms, 99% within {:g} ms", FormatCount(batches),
      FormatCount((Number(info, "batched_changes") + batches / 2) / batches, "change"),
      ms("sync_p50_us"), ms("sync_p99_us"));
}

// Counts that stay at 0 while all is well.
struct Trouble {
  const char* field;
  const char* noun;
  const char* rest;
};

constexpr auto kTroubles = std::to_array<Trouble>({
    {"refused_writes", "write", "refused by the disk"},
    {"unanswered_errors", "error", "that one-way clients never saw"},
    {"compaction_failures", "compaction", "FAILED"},
    {"rejected_connections", "client", "turned away at --max-connections"},
    {"evicted_clients", "client", "cut off for using too much memory"},
});

std::string AsSummary(const ServerInfo& info) {
  const auto count = [&info](const char* name) { return FormatCount(Number(info, name)); };
  const auto count_of = [&info](const char* name, const char* noun) {
    return FormatCount(Number(info, name), noun);
  };
  const auto bytes = [&info](const char* name) { return FormatBytes(Number(info, name)); };
  const std::chrono::seconds uptime(Number(info, "uptime_in_seconds"));

  Table table({Table::Align::kLeft, Table::Align::kLeft});
  table.AddRow({"Daemon", fmt::format("hitd {}, pid {}, up {}", info.Text("hitd_version"),
                                      info.Text("process_id"), FormatDuration(uptime))});
  table.AddRow({"Socket", info.Text("socket")});
  table.AddRow({"Data", info.Text("data_dir")});
  if (const std::string address = info.Text("metrics_address"); !address.empty()) {
    table.AddRow({"Metrics", fmt::format("http://{}/metrics", address)});
  }
  table.AddRow({"Writes", DescribeWrites(info)});
  table.AddRow({"Keys", fmt::format("{} ({} in memory, {})", FormatCount(info.KeyCount()),
                                    count("keys_in_memory"), count_of("cold_reads", "cold read"))});
  for (const auto& [database, keys] : KeysByDatabase(info)) {
    table.AddRow({fmt::format("  db {}", database), FormatCount(keys)});
  }
  table.AddRow(
      {"Values", fmt::format("{} of a quota of {}", bytes("value_bytes"), bytes("values_quota"))});
  table.AddRow({"Activity", fmt::format("{}, {}", count_of("total_increments", "increment"),
                                        count_of("total_commands_processed", "command"))});
  table.AddRow({"Syncs", DescribeSyncs(info)});
  table.AddRow(
      {"Clients", fmt::format("{} of {}", count("connected_clients"), count("maxclients"))});
  table.AddRow({"Memory", DescribeMemory(info)});
  table.AddRow(
      {"Disk", fmt::format("{} of totals ({} history), {} of log to compact", bytes("totals_bytes"),
                           bytes("history_bytes"), bytes("log_bytes"))});
  table.AddRow({"Compactions", DescribeCompactions(info)});
  for (const auto& [field, noun, rest] : kTroubles) {
    if (Number(info, field) == 0) continue;
    table.AddRow({"Warning", fmt::format("{} {}; see hitd's log", count_of(field, noun), rest)});
  }
  return table.Render();
}

std::string Render(const ServerInfo& info, Format format) {
  if (format == Format::kJson) return AsJson(info);
  return format == Format::kTerminal ? AsSummary(info) : AsPlainLines(info);
}

}  // namespace

ExitStatus RunStatus(const Invocation& invocation) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<ServerInfo> info = client->Info();
  if (!info.ok()) {
    return invocation.Fail(absl::StrCat("cannot get hitd's status: ", info.status().message()));
  }
  if (info->Text("hitd_version").empty()) {
    return invocation.Fail(
        fmt::format("the server at {} is not hitd; name hitd's socket with --socket or HITD_SOCKET",
                    client->socket().native()));
  }
  const ExitStatus printed = PrintResult(Render(*info, invocation.format()));
  if (Number(*info, "writes_refused") == 0) return printed;
  const std::string cause = info->Text("refusal_cause");
  PrintError(absl::StrCat("hitd is refusing writes: ", cause.empty() ? "see its log" : cause));
  return ExitStatus::kError;
}

}  // namespace hitd
