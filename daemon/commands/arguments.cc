#include "daemon/commands/arguments.h"

#include <string>

#include <fmt/format.h>

namespace hitd::daemon {

void ReplyWrongArity(Reply& reply, std::string_view command) {
  reply.Error(fmt::format("ERR wrong number of arguments for '{}' command", command));
}

void ReplyDiskError(Reply& reply, const absl::Status& cause) {
  reply.Error("MISCONF " + std::string(cause.message()));
}

void RunSubcommand(Call& call, std::string_view command, std::span<const Subcommand> subcommands) {
  const auto count = static_cast<int>(call.arguments.size());
  std::string known;
  for (const Subcommand& subcommand : subcommands) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", subcommand.name);
    if (!IsWord(call.arguments[1], subcommand.name)) continue;
    if (subcommand.arity < 0 ? count >= -subcommand.arity : count == subcommand.arity) {
      return subcommand.run(call);
    }
    return ReplyWrongArity(call.reply, fmt::format("{}|{}", command, subcommand.name));
  }
  call.reply.Error(fmt::format("ERR unknown subcommand '{}'. In hitd, {} has: {}",
                               call.arguments[1].substr(0, 128), command, known));
}

}  // namespace hitd::daemon
