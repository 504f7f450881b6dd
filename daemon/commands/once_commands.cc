#include <array>
#include <chrono>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command_table.h"
#include "daemon/server_state.h"
#include "storage/rules/once.h"

namespace hitd::daemon {
namespace {

bool AnswerUnlessNew(Call& call) {
  const std::optional<int64_t> sequence = ParseInteger(call.arguments[2]);
  if (!sequence || *sequence < 0) {
    call.reply.Error("ERR the sequence is not an integer from 0 to 9223372036854775807");
    return true;
  }
  // It is usually an id that was never set, and every such event would pass for the first.
  if (call.keys[0].name.empty()) {
    call.reply.Error("ERR the writer's name is empty");
    return true;
  }
  const OnceCheck check = CheckOnce(call.keyspace, call.keys[0], *sequence);
  if (check.verdict == OnceCheck::Verdict::kRepeat) call.reply.Replay(check.result);
  if (check.verdict == OnceCheck::Verdict::kStale) {
    call.reply.Error(
        fmt::format("STALE this writer is already at sequence {}", check.last_sequence));
  }
  return check.verdict != OnceCheck::Verdict::kNew;
}

void Once(Call& call) {
  if (AnswerUnlessNew(call)) return;
  ByteBuffer result;
  Reply stored(result, Reply::Format::kStored);
  Call inner{call.arguments.subspan(kWrappedCommandAt),
             call.keys.subspan(1),
             call.keyspace,
             stored,
             call.client,
             call.server};
  FindCommand(inner.arguments[0])->run(inner);
  if (stored.error_count() == 0) {
    const auto lifetime =
        std::chrono::ceil<std::chrono::milliseconds>(call.server.settings.once_ttl);
    RememberOnce(call.keyspace, call.keys[0], *ParseInteger(call.arguments[2]), result.view(),
                 lifetime.count());
  }
  call.reply.Replay(result.view());
}

}  // namespace

std::span<const Command> OnceCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.once", -4, Command::kWrite | Command::kWrapsCommand, kOneKey, Once,
              "Runs a write command at most once, however often it is sent.", AnswerUnlessNew},
  };
  return kCommands;
}

}  // namespace hitd::daemon
