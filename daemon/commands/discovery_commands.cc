// COMMAND and CONFIG GET: how clients and their tools find out what the server is.

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command_table.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

// Returns false, having replied the error, if so many would hold up other clients.
bool CheckNameCount(Call& call) {
  constexpr size_t kMaxNames = 256;
  if (call.arguments.size() <= 2 + kMaxNames) return true;
  call.reply.Error(fmt::format("ERR the request is over the limit of {} names", kMaxNames));
  return false;
}

void DescribeCommand(Reply& reply, const Command* command) {
  if (command == nullptr) return reply.Nil();
  std::vector<std::string_view> flags;
  if (command->Has(Command::kWrite)) flags.emplace_back("write");
  if (command->Has(Command::kRead)) flags.emplace_back("readonly");
  if (command->Has(Command::kSuspends)) flags.emplace_back("no_multi");
  const bool keys_move =
      command->Has(Command::kWrapsCommand) || !command->keys.joining_word.empty();
  if (keys_move) flags.emplace_back("movablekeys");
  const KeyPositions keys = keys_move ? kNoKeys : command->keys;

  reply.Array(10);
  reply.String(command->name);
  reply.Integer(command->arity);
  reply.Array(flags.size());
  for (const std::string_view flag : flags) reply.Status(flag);
  for (const int position : {keys.first, keys.last, keys.step}) reply.Integer(position);
  // No access categories, tips, key specifications or subcommand entries.
  for (int i = 0; i < 4; ++i) reply.Array(0);
}

// Those after the subcommand, with null for an unknown one; or all, if none is named.
std::vector<const Command*> NamedCommands(Arguments arguments) {
  if (arguments.size() <= 2) return AllCommands();
  std::vector<const Command*> commands;
  for (const std::string_view name : arguments.subspan(2)) commands.push_back(FindCommand(name));
  return commands;
}

void CommandInfo(Call& call) {
  if (!CheckNameCount(call)) return;
  const std::vector<const Command*> commands = NamedCommands(call.arguments);
  call.reply.Array(commands.size());
  for (const Command* command : commands) DescribeCommand(call.reply, command);
}

void CommandDocs(Call& call) {
  if (!CheckNameCount(call)) return;
  std::vector<const Command*> commands = NamedCommands(call.arguments);
  std::erase(commands, nullptr);
  call.reply.Map(commands.size());
  for (const Command* command : commands) {
    call.reply.String(command->name);
    call.reply.Map(1);
    call.reply.String("summary");
    call.reply.String(command->summary);
  }
}

void CommandCount(Call& call) { call.reply.Integer(static_cast<int64_t>(AllCommands().size())); }

void CommandList(Call& call) {
  call.reply.Array(AllCommands().size());
  for (const Command* command : AllCommands()) call.reply.String(command->name);
}

void CommandGetKeys(Call& call) {
  const Arguments arguments = call.arguments.subspan(2);
  const Command* command = FindCommand(arguments[0]);
  std::vector<Key> keys;
  if (command == nullptr || !CollectKeys(*command, arguments, 0, keys)) {
    return RejectRequest(arguments, call.reply);
  }
  std::erase_if(keys, [](const Key& key) { return key.space >= kDatabaseCount; });
  if (keys.empty()) return call.reply.Error("ERR The command has no key arguments");
  call.reply.Array(keys.size());
  for (const Key& key : keys) call.reply.String(key.name);
}

void CommandCommand(Call& call) {
  static constexpr std::array kSubcommands = {
      Subcommand{"count", 2, CommandCount},      Subcommand{"docs", -2, CommandDocs},
      Subcommand{"getkeys", -3, CommandGetKeys}, Subcommand{"info", -2, CommandInfo},
      Subcommand{"list", 2, CommandList},
  };
  call.arguments.size() == 1 ? CommandInfo(call) : RunSubcommand(call, "command", kSubcommands);
}

// The strongest of Redis's three promises that this setting keeps.
std::string AppendFsync(const std::optional<Duration>& interval) {
  if (!interval) return "always";
  return *interval <= std::chrono::seconds(1) ? "everysec" : "no";
}

std::vector<std::pair<std::string, std::string>> Parameters(const ServerState& server) {
  const Settings& settings = server.settings;
  return {
      {"data-dir", settings.data_dir},
      {"socket", settings.socket},
      {"socket-mode", fmt::format("{:04o}", settings.socket_mode)},
      {"socket-group", settings.socket_group},
      {"sync", FormatSync(settings.sync_interval)},
      {"compact-every", FormatDuration(settings.compact_every)},
      {"memory", fmt::to_string(settings.memory_bytes)},
      {"max-connections", fmt::to_string(settings.max_connections)},
      {"once-ttl", FormatDuration(settings.once_ttl)},
      {"values-quota", fmt::to_string(settings.values_quota_bytes)},
      {"allow-flush", settings.allow_flush ? "yes" : "no"},
      {"timezone", settings.timezone},
      {"keep-minutes", FormatDuration(settings.history.keep[kMinutes])},
      {"keep-hours", FormatDuration(settings.history.keep[kHours])},
      {"keep-days", FormatDuration(settings.history.keep[kDays])},
      {"history", fmt::to_string(fmt::join(settings.history.included, " "))},
      {"no-history", fmt::to_string(fmt::join(settings.history.excluded, " "))},
      {"memcached-socket", settings.memcached_socket},
      {"memcached-db", fmt::to_string(settings.memcached_db)},
      // The same facts under Redis's names.
      {"appendonly", "yes"},
      {"appendfsync", AppendFsync(settings.sync_interval)},
      {"save", ""},
      {"dir", settings.data_dir},
      {"port", "0"},
      {"unixsocket", settings.socket},
      {"unixsocketperm", fmt::format("{:o}", settings.socket_mode)},
      {"databases", fmt::to_string(kDatabaseCount)},
      {"maxclients", fmt::to_string(settings.max_connections)},
      {"maxmemory", fmt::to_string(settings.memory_bytes)},
      {"maxmemory-policy", "noeviction"},
      {"proto-max-bulk-len", fmt::to_string(server.limits.value_bytes)},
      {"timeout", "0"},
  };
}

void ConfigGet(Call& call) {
  constexpr size_t kMaxPatternBytes = 256;
  if (!CheckNameCount(call)) return;
  auto parameters = Parameters(call.server);
  std::erase_if(parameters, [&](const auto& parameter) {
    return std::ranges::none_of(call.arguments.subspan(2), [&](std::string_view pattern) {
      return pattern.size() <= kMaxPatternBytes &&
             fnmatch(std::string(pattern).c_str(), parameter.first.c_str(), FNM_CASEFOLD) == 0;
    });
  });
  call.reply.Map(parameters.size());
  for (const auto& [name, value] : parameters) {
    call.reply.String(name);
    call.reply.String(value);
  }
}

void Config(Call& call) {
  static constexpr std::array kSubcommands = {Subcommand{"get", -3, ConfigGet}};
  RunSubcommand(call, "config", kSubcommands);
}

}  // namespace

std::span<const Command> DiscoveryCommands() {
  static constexpr std::array kCommands = {
      Command{"command", -1, Command::kNone, kNoKeys, CommandCommand, "Describes the commands."},
      Command{"config", -2, Command::kNone, kNoKeys, Config, "Returns the settings."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
