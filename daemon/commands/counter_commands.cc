#include <array>
#include <limits>
#include <vector>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"
#include "storage/rules/counter.h"

namespace hitd::daemon {
namespace {

void AddAndReply(Call& call, int64_t delta) {
  const AddResult result = Add(call.keyspace, call.keys[0], delta);
  if (result.outcome != AddOutcome::kAdded) return ReplyNotAdded(call.reply, result.outcome);
  call.reply.Integer(result.total);
}

void Incr(Call& call) { AddAndReply(call, 1); }
void Decr(Call& call) { AddAndReply(call, -1); }

void IncrBy(Call& call) {
  const std::optional<int64_t> delta = ParseInteger(call.arguments[2]);
  if (!delta) return call.reply.Error(kNotAnInteger);
  AddAndReply(call, *delta);
}

void DecrBy(Call& call) {
  const std::optional<int64_t> delta = ParseInteger(call.arguments[2]);
  if (!delta) return call.reply.Error(kNotAnInteger);
  if (*delta == std::numeric_limits<int64_t>::min()) {
    return call.reply.Error("ERR decrement would overflow");
  }
  AddAndReply(call, -*delta);
}

void HitAdd(Call& call) {
  std::vector<int64_t> deltas;
  deltas.reserve(call.keys.size());
  for (size_t i = 2; i < call.arguments.size(); i += 2) {
    const std::optional<int64_t> delta = ParseInteger(call.arguments[i]);
    if (!delta) return call.reply.Error(kNotAnInteger);
    deltas.push_back(*delta);
  }
  const AddOutcome outcome = AddAll(call.keyspace, call.keys, deltas);
  if (outcome != AddOutcome::kAdded) return ReplyNotAdded(call.reply, outcome);
  call.reply.Ok();
}

}  // namespace

std::span<const Command> CounterCommands() {
  static constexpr std::array kCommands = {
      Command{"incr", 2, Command::kWrite, kOneKey, Incr, "Adds 1 to a counter."},
      Command{"decr", 2, Command::kWrite, kOneKey, Decr, "Takes 1 from a counter."},
      Command{"incrby", 3, Command::kWrite, kOneKey, IncrBy, "Adds a number to a counter."},
      Command{"decrby", 3, Command::kWrite, kOneKey, DecrBy, "Takes a number from a counter."},
      Command{"hit.add", -3, Command::kWrite, kKeyValuePairs, HitAdd,
              "Adds to several counters, all or none."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
