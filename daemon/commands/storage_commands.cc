#include <array>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

void Sync(Call& call) {
  call.server.store.Sync(
      [complete = call.client.Suspend()] { complete([](Reply& reply) { reply.Ok(); }); });
}

void Compact(Call& call) {
  call.server.store.Compact([complete = call.client.Suspend()](const absl::Status& status) {
    complete([&](Reply& reply) { status.ok() ? reply.Ok() : ReplyDiskError(reply, status); });
  });
}

constexpr std::array kCommands = {
    Command{"hit.sync", 1, Command::kNone, kNoKeys, Sync,
            "Replies once everything before it is on disk."},
    Command{"hit.compact", 1, Command::kNone, kNoKeys, Compact,
            "Replies once the log so far is compacted into the totals."},
};

}  // namespace

std::span<const Command> StorageCommands() { return kCommands; }

}  // namespace hitd::daemon
