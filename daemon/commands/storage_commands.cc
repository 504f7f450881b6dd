#include <array>
#include <string>
#include <utility>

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
  call.server.store.Compact(AnswerLater(call, [](Reply& reply) { reply.Ok(); }));
}

void ReplyNoCheckpoint(Reply& reply, const absl::Status& cause) {
  // hit-admin verify has to tell damage from a disk that is merely full.
  if (absl::IsDataLoss(cause)) return reply.Error("DAMAGED " + std::string(cause.message()));
  ReplyDiskError(reply, cause);
}

void MakeCheckpoint(Call& call) {
  Client& client = call.client;
  client.checkpoint.reset();
  call.server.store.MakeCheckpoint(
      [&client, complete = client.Suspend()](absl::StatusOr<Checkpoint> made) {
        complete([&](Reply& reply) {
          if (!made.ok()) return ReplyNoCheckpoint(reply, made.status());
          reply.String(client.checkpoint.emplace(*std::move(made)).name());
        });
      });
}

}  // namespace

std::span<const Command> StorageCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.sync", 1, Command::kSuspends, kNoKeys, Sync,
              "Replies once everything before it is on disk."},
      Command{"hit.compact", 1, Command::kSuspends, kNoKeys, Compact,
              "Replies once the log so far is compacted into the totals."},
      Command{"hit.checkpoint", 1, Command::kSuspends, kNoKeys, MakeCheckpoint,
              "Compacts, links the totals into a new folder for hit-admin, and returns its name."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
