#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/expiry_options.h"
#include "daemon/server_state.h"
#include "storage/rules/values.h"

namespace hitd::daemon {
namespace {

using Action = ExpiryChange::Action;
using Test = Condition::Test;

struct SetRequest {
  enum class Answer { kOkOrNil, kOneOrZero, kOldValue };

  std::string_view text;
  Condition condition;
  ExpiryChange expiry{Action::kRemove};
  Answer answer = Answer::kOkOrNil;
};

void StoreOne(Call& call, const SetRequest& request) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (slot.value.is_limit() && request.condition.reads_text()) return call.reply.Error(kWrongType);
  const bool stores = request.condition.HoldsFor(slot.value);
  const Value value = Replacement(call.keyspace, slot.value, request.text, request.expiry);
  if (stores && !CheckQuota(call, Growth(slot.value, value))) return;
  if (request.answer == SetRequest::Answer::kOldValue) {
    if (!ReplyValue(call.reply, slot.value)) return;
  } else if (request.answer == SetRequest::Answer::kOneOrZero) {
    call.reply.Integer(stores ? 1 : 0);
  } else {
    stores ? call.reply.Ok() : call.reply.Nil();
  }
  if (stores) Put(call.keyspace, slot, value);
}

// Looks at `arguments[i]`, and moves `i` to the last argument that it uses.
bool TakeCondition(Arguments arguments, size_t& i, Condition& condition) {
  static constexpr std::array<std::pair<std::string_view, Test>, 4> kWords = {
      {{"nx", Test::kAbsent},
       {"xx", Test::kPresent},
       {"ifeq", Test::kEqual},
       {"ifne", Test::kNotEqual}}};
  const auto* found = std::ranges::find_if(
      kWords, [&](const auto& row) { return IsWord(arguments[i], row.first); });
  if (found == kWords.end() || (condition.test != Test::kAlways && condition.test != found->second))
    return false;
  condition.test = found->second;
  if (!condition.reads_text()) return true;
  if (++i == arguments.size()) return false;
  condition.text = arguments[i];
  return true;
}

void Set(Call& call) {
  const Arguments arguments = call.arguments;
  SetRequest request{arguments[2]};
  ExpiryOption expiry("keepttl", Action::kKeep, Action::kRemove);
  for (size_t i = 3; i < arguments.size(); ++i) {
    const ExpiryOption::Taken taken = expiry.Take(arguments, i);
    if (taken == ExpiryOption::Taken::kTaken) continue;
    if (IsWord(arguments[i], "get")) {
      request.answer = SetRequest::Answer::kOldValue;
    } else if (IsWord(arguments[i], "ifdeq") || IsWord(arguments[i], "ifdne")) {
      return call.reply.Error("ERR hitd compares values and not digests. Use IFEQ or IFNE");
    } else if (taken == ExpiryOption::Taken::kBad ||
               !TakeCondition(arguments, i, request.condition)) {
      return call.reply.Error(kSyntaxError);
    }
  }
  const std::optional<ExpiryChange> change = expiry.Read(call);
  if (!change) return;
  request.expiry = *change;
  StoreOne(call, request);
}

template <TimeForm kForm>
void SetEx(Call& call) {
  const std::optional<int64_t> at_ms = ReadPositiveTimeMs(call, call.arguments[2], kForm);
  if (at_ms) StoreOne(call, {.text = call.arguments[3], .expiry = {Action::kSet, *at_ms}});
}

void SetNx(Call& call) {
  StoreOne(call, {.text = call.arguments[2],
                  .condition = {Test::kAbsent},
                  .answer = SetRequest::Answer::kOneOrZero});
}

void GetSet(Call& call) {
  StoreOne(call, {.text = call.arguments[2], .answer = SetRequest::Answer::kOldValue});
}

// Returns false, having replied the error, if they do not all fit.
bool StorePairs(Call& call) {
  const auto text_of = [&](size_t i) { return call.arguments[2 + 2 * i]; };
  uint64_t growth = 0;
  for (size_t i = 0; i < call.keys.size(); ++i) {
    growth += Growth(call.keyspace.Read(call.keys[i]).value, ValueOfText(text_of(i)));
  }
  if (!CheckQuota(call, growth)) return false;
  for (size_t i = 0; i < call.keys.size(); ++i) {
    const Keyspace::Slot slot = call.keyspace.Read(call.keys[i]);
    Put(call.keyspace, slot, Replacement(call.keyspace, slot.value, text_of(i), {Action::kRemove}));
  }
  return true;
}

void MSet(Call& call) {
  if (StorePairs(call)) call.reply.Ok();
}

void MSetNx(Call& call) {
  const auto exists = [&](const Key& key) { return call.keyspace.Read(key).value.exists(); };
  if (std::ranges::any_of(call.keys, exists)) return call.reply.Integer(0);
  if (StorePairs(call)) call.reply.Integer(1);
}

void Append(Call& call) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (slot.value.is_limit()) return call.reply.Error(kWrongType);
  const size_t max_bytes = call.server.limits.value_bytes;
  const JoinResult result = Join(call.keyspace, slot, End::kBack, call.arguments[2], max_bytes);
  if (result.outcome == JoinResult::Outcome::kOverQuota) return ReplyOverQuota(call);
  if (result.outcome == JoinResult::Outcome::kTooLarge) {
    return call.reply.Error(
        fmt::format("ERR the value would be over the limit of {} bytes", max_bytes));
  }
  call.reply.Integer(static_cast<int64_t>(result.size_bytes));
}

void Get(Call& call) { ReplyValue(call.reply, call.keyspace.Read(call.keys[0]).value); }

void MGet(Call& call) {
  call.reply.Array(call.keys.size());
  for (const Key& key : call.keys) {
    const Value value = call.keyspace.Read(key).value;
    ReplyValue(call.reply, value.is_limit() ? Value() : value);
  }
}

void GetDel(Call& call) {
  if (ReplyValue(call.reply, call.keyspace.Read(call.keys[0]).value))
    Delete(call.keyspace, call.keys[0]);
}

void GetEx(Call& call) {
  ExpiryOption expiry("persist", Action::kRemove, Action::kKeep);
  for (size_t i = 2; i < call.arguments.size(); ++i) {
    if (expiry.Take(call.arguments, i) != ExpiryOption::Taken::kTaken)
      return call.reply.Error(kSyntaxError);
  }
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  if (!slot.value.exists()) return call.reply.Nil();
  const std::optional<ExpiryChange> change = expiry.Read(call);
  if (change && ReplyValue(call.reply, slot.value)) ChangeExpiry(call.keyspace, slot, *change);
}

void StrLen(Call& call) {
  const Value value = call.keyspace.Read(call.keys[0]).value;
  if (value.is_limit()) return call.reply.Error(kWrongType);
  call.reply.Integer(static_cast<int64_t>(TextOf(value).view().size()));
}

bool RemembersOldValue(Arguments /*arguments*/, bool under_once) { return under_once; }
bool SetRemembersOldValue(Arguments arguments, bool under_once) {
  return under_once && HasWord(arguments.subspan(3), "get");
}

}  // namespace

std::span<const Command> ValueCommands() {
  static constexpr std::array kCommands = {
      Command{"get", 2, Command::kRead, kOneKey, Get, "Returns the value of a key."},
      Command{"mget", -2, Command::kRead, kAllKeys, MGet, "Returns the values of several keys."},
      Command{"strlen", 2, Command::kRead, kOneKey, StrLen, "Returns the length of a value."},
      Command{"set", -3, Command::kWrite, kOneKey, Set, "Stores a value, if a condition holds.",
              nullptr, SetRemembersOldValue},
      Command{"setnx", 3, Command::kWrite, kOneKey, SetNx, "Stores a value unless the key exists."},
      Command{"setex", 4, Command::kWrite, kOneKey, SetEx<kInSeconds>,
              "Stores a value for some seconds."},
      Command{"psetex", 4, Command::kWrite, kOneKey, SetEx<kInMilliseconds>,
              "Stores a value for some milliseconds."},
      Command{"mset", -3, Command::kWrite, kKeyValuePairs, MSet, "Stores several values."},
      Command{"msetnx", -3, Command::kWrite, kKeyValuePairs, MSetNx,
              "Stores several values unless one of the keys exists."},
      Command{"append", 3, Command::kWrite, kOneKey, Append, "Adds bytes to the end of a value."},
      Command{"getset", 3, Command::kWrite, kOneKey, GetSet,
              "Stores a value and returns the old one.", nullptr, RemembersOldValue},
      Command{"getdel", 2, Command::kWrite, kOneKey, GetDel, "Returns a value and deletes it.",
              nullptr, RemembersOldValue},
      Command{"getex", -2, Command::kWrite, kOneKey, GetEx,
              "Returns a value and changes its expiry.", nullptr, RemembersOldValue},
  };
  return kCommands;
}

}  // namespace hitd::daemon
