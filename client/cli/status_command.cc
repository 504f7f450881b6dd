#include <absl/strings/str_cat.h>
#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <ctime>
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
    {"sync", Kind::kText},
    {"writes_refused", Kind::kFlag},
    {"refusal_cause", Kind::kText},
    {"connected_clients", Kind::kInteger},
    {"maxclients", Kind::kInteger},
    {"used_memory_rss", Kind::kInteger},
    {"maxmemory", Kind::kInteger},
    {"value_bytes", Kind::kInteger},
    {"values_quota", Kind::kInteger},
    {"keys_in_memory", Kind::kInteger},
    {"log_bytes", Kind::kInteger},
    {"totals_bytes", Kind::kInteger},
    {"compactions", Kind::kInteger},
    {"compaction_failures", Kind::kInteger},
    {"compaction_in_progress", Kind::kFlag},
    {"last_compaction_time", Kind::kInteger},
    {"total_commands_processed", Kind::kInteger},
    {"total_increments", Kind::kInteger},
    {"log_syncs", Kind::kInteger},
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
  return text;
}

std::string DescribeCompactions(const ServerInfo& info) {
  std::string text = "none since the start";
  if (const int64_t last = Number(info, "last_compaction_time"); last != 0) {
    text = fmt::format("{}, the last {} ago", FormatCount(Number(info, "compactions")),
                       FormatDuration(std::chrono::seconds(std::time(nullptr) - last)));
  }
  if (Number(info, "compaction_in_progress") != 0) text += ", one running now";
  if (const int64_t failures = Number(info, "compaction_failures"); failures > 0) {
    absl::StrAppend(&text, ", ", FormatCount(failures), " FAILED (see hitd's log)");
  }
  return text;
}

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
  table.AddRow({"Writes", DescribeWrites(info)});
  table.AddRow({"Keys", fmt::format("{} ({} in memory, {})", FormatCount(info.KeyCount()),
                                    count("keys_in_memory"), count_of("cold_reads", "cold read"))});
  for (const auto& [database, keys] : KeysByDatabase(info)) {
    table.AddRow({fmt::format("  db {}", database), FormatCount(keys)});
  }
  table.AddRow(
      {"Values", fmt::format("{} of a quota of {}", bytes("value_bytes"), bytes("values_quota"))});
  table.AddRow({"Activity", fmt::format("{}, {}, {}", count_of("total_increments", "increment"),
                                        count_of("total_commands_processed", "command"),
                                        count_of("log_syncs", "sync"))});
  table.AddRow(
      {"Clients", fmt::format("{} of {}", count("connected_clients"), count("maxclients"))});
  table.AddRow({"Memory", DescribeMemory(info)});
  table.AddRow({"Disk", fmt::format("{} of totals, {} of log to compact", bytes("totals_bytes"),
                                    bytes("log_bytes"))});
  table.AddRow({"Compactions", DescribeCompactions(info)});
  if (Number(info, "unanswered_errors") > 0) {
    table.AddRow({"Warning", fmt::format("{} that one-way clients never saw",
                                         count_of("unanswered_errors", "error"))});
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
