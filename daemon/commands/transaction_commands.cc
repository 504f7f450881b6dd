#include <array>

#include "daemon/commands/command.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

void Multi(Call& call) {
  if (call.client.transaction.is_open())
    return call.reply.Error("ERR MULTI calls can not be nested");
  call.client.transaction.Open();
  call.reply.Ok();
}

// The session has parsed the queue, fetched its keys and had it admitted.
void RunQueued(Call& call) {
  const RequestBatch& queued = call.server.queued_batch;
  const size_t offset = call.reply.offset();
  call.reply.Array(queued.requests().size());
  for (const Request& request : queued.requests()) {
    Call inner{queued.ArgumentsOf(request),
               queued.KeysOf(request),
               call.keyspace,
               call.reply,
               call.client,
               call.server};
    request.command->run(inner);
    call.reply.Bound(offset);
  }
}

void Exec(Call& call) {
  Transaction& transaction = call.client.transaction;
  if (!transaction.is_open()) return call.reply.Error("ERR EXEC without MULTI");
  if (transaction.is_spoiled()) {
    call.reply.Error("EXECABORT Transaction discarded because of previous errors.");
  } else if (transaction.HasWatchedKeyChanged(call.keyspace.now_ms())) {
    call.keyspace.DependOnEverything();
    call.reply.NilArray();
  } else {
    RunQueued(call);
  }
  transaction.Reset();
}

void Discard(Call& call) {
  if (!call.client.transaction.is_open()) return call.reply.Error("ERR DISCARD without MULTI");
  call.client.transaction.Reset();
  call.reply.Ok();
}

void Watch(Call& call) {
  Transaction& transaction = call.client.transaction;
  if (transaction.is_open()) return call.reply.Error("ERR WATCH inside MULTI is not allowed");
  for (const Key& key : call.keys) transaction.Watch(key, call.keyspace.Read(key).value);
  call.reply.Ok();
}

void Unwatch(Call& call) {
  call.client.transaction.Unwatch();
  call.reply.Ok();
}

}  // namespace

std::span<const Command> TransactionCommands() {
  static constexpr std::array kCommands = {
      Command{"multi", 1, Command::kNeverQueued, kNoKeys, Multi, "Starts a transaction."},
      Command{"exec", 1, Command::kNeverQueued | Command::kRunsQueue, kNoKeys, Exec,
              "Runs the transaction as one atomic step."},
      Command{"discard", 1, Command::kNeverQueued, kNoKeys, Discard, "Drops the transaction."},
      Command{"watch", -2, Command::kNeverQueued, kAllKeys, Watch,
              "Makes the next transaction fail if one of these keys changes."},
      Command{"unwatch", 1, Command::kNone, kNoKeys, Unwatch, "Stops watching keys."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
