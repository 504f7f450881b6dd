#include <algorithm>
#include <array>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"
#include "storage/rules/values.h"

namespace hitd::daemon {
namespace {

void Exists(Call& call) {
  call.reply.Integer(std::ranges::count_if(
      call.keys, [&](const Key& key) { return call.keyspace.Read(key).value.exists(); }));
}

void Type(Call& call) { call.reply.Status(TypeName(call.keyspace.Read(call.keys[0]).value.kind)); }

void Del(Call& call) {
  call.reply.Integer(
      std::ranges::count_if(call.keys, [&](const Key& key) { return Delete(call.keyspace, key); }));
}

void DeleteIf(Call& call, const Condition& condition) {
  const Value value = call.keyspace.Read(call.keys[0]).value;
  if (value.is_limit()) return call.reply.Error(kWrongType);
  call.reply.Integer(condition.HoldsFor(value) && Delete(call.keyspace, call.keys[0]) ? 1 : 0);
}

void DelEx(Call& call) {
  const Arguments arguments = call.arguments;
  if (arguments.size() == 2) return Del(call);
  if (arguments.size() != 4) return ReplyWrongArity(call.reply, "delex");
  if (IsWord(arguments[2], "ifeq")) return DeleteIf(call, {Condition::Test::kEqual, arguments[3]});
  if (IsWord(arguments[2], "ifne"))
    return DeleteIf(call, {Condition::Test::kNotEqual, arguments[3]});
  call.reply.Error("ERR Invalid condition. Use IFEQ or IFNE");
}

void DelIfEq(Call& call) { DeleteIf(call, {Condition::Test::kEqual, call.arguments[2]}); }

}  // namespace

std::span<const Command> KeyCommands() {
  static constexpr std::array kCommands = {
      Command{"exists", -2, Command::kRead, kAllKeys, Exists, "Counts the keys that exist."},
      Command{"type", 2, Command::kRead, kOneKey, Type, "Returns what a key holds."},
      Command{"del", -2, Command::kWrite, kAllKeys, Del, "Deletes keys."},
      Command{"unlink", -2, Command::kWrite, kAllKeys, Del, "Deletes keys."},
      Command{"delex", -2, Command::kWrite, kOneKey, DelEx,
              "Deletes a key if its value is, or is not, this."},
      Command{"delifeq", 3, Command::kWrite, kOneKey, DelIfEq,
              "Deletes a key if its value is this."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
