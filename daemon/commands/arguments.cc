#include "daemon/commands/arguments.h"

#include <string>

#include <fmt/format.h>

namespace hitd::daemon {

bool ReplyValue(Reply& reply, const Value& value) {
  const uint64_t errors = reply.error_count();
  if (value.is_limit()) {
    reply.Error(kWrongType);
  } else if (reply.format() == Reply::Format::kStored &&
             value.bytes.size() > Command::kMaxUnstatedBytes) {
    reply.Error(fmt::format("ERR HIT.ONCE cannot remember a value over the limit of {} bytes",
                            Command::kMaxUnstatedBytes));
  } else {
    value.exists() ? reply.String(TextOf(value).view()) : reply.Nil();
  }
  return reply.error_count() == errors;
}

void ReplyNotAdded(Reply& reply, AddOutcome outcome) {
  if (outcome == AddOutcome::kOverflow)
    return reply.Error("ERR increment or decrement would overflow");
  reply.Error(outcome == AddOutcome::kWrongType ? kWrongType : kNotAnInteger);
}

bool CheckQuota(Call& call, uint64_t more_bytes) {
  const bool has_room = call.keyspace.HasRoomFor(more_bytes);
  if (!has_room) ReplyOverQuota(call);
  return has_room;
}

void ReplyOverQuota(Call& call) {
  call.reply.Error(
      fmt::format("OOM the values that are not counters would pass the --values-quota of {} bytes",
                  call.keyspace.values_quota_bytes()));
}

void ReplyWrongArity(Reply& reply, std::string_view command) {
  reply.Error(fmt::format("ERR wrong number of arguments for '{}' command", command));
}

void ReplyDiskError(Reply& reply, const absl::Status& cause) {
  reply.Error((absl::IsOutOfRange(cause) ? "ERR " : "MISCONF ") + std::string(cause.message()));
}

std::function<void(const absl::Status&)> AnswerLater(Call& call,
                                                     std::function<void(Reply&)> answer) {
  return
      [complete = call.client.Suspend(), answer = std::move(answer)](const absl::Status& status) {
        complete([&](Reply& reply) {
          if (absl::IsCancelled(status))
            return reply.Nil();  // An error would count as a refused hit.
          status.ok() ? answer(reply) : ReplyDiskError(reply, status);
        });
      };
}

void RunSubcommand(Call& call, std::string_view command, std::span<const Subcommand> subcommands) {
  const auto count = static_cast<int>(call.arguments.size());
  for (const Subcommand& subcommand : subcommands) {
    if (!IsWord(call.arguments[1], subcommand.name)) continue;
    if (subcommand.arity < 0 ? count >= -subcommand.arity : count == subcommand.arity) {
      return subcommand.run(call);
    }
    return ReplyWrongArity(call.reply, fmt::format("{}|{}", command, subcommand.name));
  }
  std::string known;
  for (const Subcommand& subcommand : subcommands) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", subcommand.name);
  }
  call.reply.Error(fmt::format("ERR unknown subcommand '{}'. In hitd, {} has: {}",
                               call.arguments[1].substr(0, 128), command, known));
}

}  // namespace hitd::daemon
