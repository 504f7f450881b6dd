#include <algorithm>
#include <array>

#include "daemon/commands/command.h"
#include "storage/rules/counter.h"

namespace hitd::daemon {
namespace {

void ReplyValue(Reply& reply, const Value& value) {
  if (value.kind == Kind::kCounter) return reply.NumberAsString(value.total);
  if (value.kind == Kind::kBytes) return reply.String(value.bytes);
  reply.Nil();
}

void Get(Call& call) { ReplyValue(call.reply, call.keyspace.Read(call.keys[0]).value); }

void MGet(Call& call) {
  call.reply.Array(call.keys.size());
  for (const Key& key : call.keys) ReplyValue(call.reply, call.keyspace.Read(key).value);
}

void Exists(Call& call) {
  call.reply.Integer(std::ranges::count_if(
      call.keys, [&](const Key& key) { return call.keyspace.Read(key).value.exists(); }));
}

void Del(Call& call) {
  call.reply.Integer(
      std::ranges::count_if(call.keys, [&](const Key& key) { return Delete(call.keyspace, key); }));
}

constexpr std::array kCommands = {
    Command{"get", 2, Command::kRead, kOneKey, Get, "Returns the value of a key."},
    Command{"mget", -2, Command::kRead, kAllKeys, MGet, "Returns the values of several keys."},
    Command{"exists", -2, Command::kRead, kAllKeys, Exists, "Counts the keys that exist."},
    Command{"del", -2, Command::kWrite, kAllKeys, Del, "Deletes keys."},
};

}  // namespace

std::span<const Command> KeyCommands() { return kCommands; }

}  // namespace hitd::daemon
