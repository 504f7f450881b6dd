#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"

namespace hitd::daemon {
namespace {

constexpr size_t kMaxLabelBytes = 256;

// Labels are printed between blanks, and kept for as long as the connection lasts.
bool CheckLabel(Reply& reply, std::string_view what, std::string_view label) {
  if (label.size() > kMaxLabelBytes) {
    reply.Error(fmt::format("ERR {} cannot be over the limit of {} bytes.", what, kMaxLabelBytes));
    return false;
  }
  if (std::ranges::all_of(label, [](char c) { return c >= '!' && c <= '~'; })) return true;
  reply.Error(fmt::format("ERR {} cannot contain spaces, newlines or special characters.", what));
  return false;
}

void SetLabel(Call& call, std::string_view what, std::string& label) {
  if (!CheckLabel(call.reply, what, call.arguments.back())) return;
  label = call.arguments.back();
  call.reply.Ok();
}

int ProtocolVersion(const Reply& reply) { return reply.format() == Reply::Format::kResp3 ? 3 : 2; }

void Ping(Call& call) {
  if (call.arguments.size() > 2) return ReplyWrongArity(call.reply, "ping");
  call.arguments.size() == 1 ? call.reply.Status("PONG") : call.reply.String(call.arguments[1]);
}

void Echo(Call& call) { call.reply.String(call.arguments[1]); }

void Quit(Call& call) {
  call.client.quitting = true;
  call.reply.Ok();
}

void Select(Call& call) {
  const std::optional<Space> database = ParseDatabase(call.arguments[1]);
  if (!database) {
    return call.reply.Error(ParseInteger(call.arguments[1]) ? "ERR DB index is out of range"
                                                            : kNotAnInteger);
  }
  call.client.database = *database;
  call.reply.Ok();
}

void DescribeServer(Call& call) {
  Reply& reply = call.reply;
  reply.Map(7);
  for (const char* text : {"server", "hitd", "version"}) reply.String(text);
  reply.String(kRedisVersion);
  reply.String("proto");
  reply.Integer(ProtocolVersion(reply));
  reply.String("id");
  reply.Integer(static_cast<int64_t>(call.client.id));
  for (const char* text : {"mode", "standalone", "role", "master", "modules"}) reply.String(text);
  reply.Array(0);
}

void Hello(Call& call) {
  const Arguments arguments = call.arguments;
  Reply& reply = call.reply;
  const std::optional<int64_t> version =
      arguments.size() > 1 ? ParseInteger(arguments[1]) : ProtocolVersion(reply);
  if (!version) return reply.Error("ERR Protocol version is not an integer or out of range");
  if (*version != 2 && *version != 3) return reply.Error("NOPROTO unsupported protocol version");
  std::string_view name = call.client.name;
  for (size_t i = 2; i < arguments.size(); i += 2) {
    if (IsWord(arguments[i], "auth")) {
      return reply.Error("ERR hitd has no passwords; the socket's mode decides who may connect");
    }
    if (!IsWord(arguments[i], "setname") || i + 1 == arguments.size()) {
      return reply.Error(
          fmt::format("ERR Syntax error in HELLO option '{}'", arguments[i].substr(0, 128)));
    }
    name = arguments[i + 1];
    if (!CheckLabel(reply, "Client names", name)) return;
  }
  call.client.name = name;
  reply.set_format(*version == 3 ? Reply::Format::kResp3 : Reply::Format::kResp2);
  DescribeServer(call);
}

void ClientId(Call& call) { call.reply.Integer(static_cast<int64_t>(call.client.id)); }

void ClientSetName(Call& call) { SetLabel(call, "Client names", call.client.name); }

void ClientGetName(Call& call) {
  call.client.name.empty() ? call.reply.Nil() : call.reply.String(call.client.name);
}

void ClientSetInfo(Call& call) {
  const std::string_view what = call.arguments[2];
  if (IsWord(what, "lib-name")) return SetLabel(call, what, call.client.library_name);
  if (IsWord(what, "lib-ver")) return SetLabel(call, what, call.client.library_version);
  call.reply.Error(fmt::format("ERR Unrecognized option '{}'", what.substr(0, 128)));
}

void ClientInfo(Call& call) {
  const Client& client = call.client;
  call.reply.Text(fmt::format("id={} name={} db={} resp={} lib-name={} lib-ver={}\n", client.id,
                              client.name, client.database, ProtocolVersion(call.reply),
                              client.library_name, client.library_version));
}

void ClientReply(Call& call) {
  uint64_t& to_skip = call.client.replies_to_skip;
  if (IsWord(call.arguments[2], "on")) {
    to_skip = 0;
  } else if (IsWord(call.arguments[2], "off")) {
    to_skip = Client::kSkipAll;
  } else if (IsWord(call.arguments[2], "skip")) {
    to_skip = std::max<uint64_t>(to_skip, 2);
  } else {
    return call.reply.Error(kSyntaxError);
  }
  call.reply.Ok();
}

void ClientCommand(Call& call) {
  static constexpr std::array kSubcommands = {
      Subcommand{"getname", 2, ClientGetName}, Subcommand{"id", 2, ClientId},
      Subcommand{"info", 2, ClientInfo},       Subcommand{"reply", 3, ClientReply},
      Subcommand{"setinfo", 4, ClientSetInfo}, Subcommand{"setname", 3, ClientSetName},
  };
  RunSubcommand(call, "client", kSubcommands);
}

}  // namespace

std::span<const Command> ConnectionCommands() {
  static constexpr std::array kCommands = {
      Command{"ping", -1, Command::kNone, kNoKeys, Ping, "Replies PONG, or its argument."},
      Command{"echo", 2, Command::kNone, kNoKeys, Echo, "Replies its argument."},
      Command{"quit", -1, Command::kNeverQueued, kNoKeys, Quit, "Closes the connection."},
      Command{"select", 2, Command::kSelects, kNoKeys, Select, "Chooses a database."},
      Command{"hello", -1, Command::kNone, kNoKeys, Hello, "Chooses the protocol version."},
      Command{"client", -2, Command::kNone, kNoKeys, ClientCommand,
              "Names the connection, or turns its replies off."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
