#include <array>
#include <string>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/expiry_options.h"
#include "storage/rules/values.h"

namespace hitd::daemon {
namespace {

struct ExpireConditions {
  // A key without an expiry counts as expiring later than any time.
  bool Allow(int64_t old_ms, int64_t new_ms) const {
    if (old_ms == 0) return !if_some && !if_later;
    return !if_none && (!if_later || new_ms > old_ms) && (!if_sooner || new_ms < old_ms);
  }

  bool if_none = false;
  bool if_some = false;
  bool if_later = false;
  bool if_sooner = false;
};

// Returns the error, if any.
std::string ReadConditions(Arguments options, ExpireConditions& conditions) {
  for (const std::string_view option : options) {
    if (IsWord(option, "nx")) {
      conditions.if_none = true;
    } else if (IsWord(option, "xx")) {
      conditions.if_some = true;
    } else if (IsWord(option, "gt")) {
      conditions.if_later = true;
    } else if (IsWord(option, "lt")) {
      conditions.if_sooner = true;
    } else {
      return fmt::format("ERR Unsupported option {}", option.substr(0, 128));
    }
  }
  if (conditions.if_none && (conditions.if_some || conditions.if_later || conditions.if_sooner)) {
    return "ERR NX and XX, GT or LT options at the same time are not compatible";
  }
  if (conditions.if_later && conditions.if_sooner) {
    return "ERR GT and LT options at the same time are not compatible";
  }
  return "";
}

template <TimeForm kForm>
void Expire(Call& call) {
  ExpireConditions conditions;
  if (const std::string error = ReadConditions(call.arguments.subspan(3), conditions);
      !error.empty()) {
    return call.reply.Error(error);
  }
  const std::optional<int64_t> at_ms = ReadTimeMs(call, call.arguments[2], kForm);
  if (!at_ms) return;
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  const bool applies =
      slot.value.exists() && conditions.Allow(slot.value.attributes.expires_at_ms, *at_ms);
  if (applies) ChangeExpiry(call.keyspace, slot, {ExpiryChange::Action::kSet, *at_ms});
  call.reply.Integer(applies ? 1 : 0);
}

template <TimeForm kForm>
void TellExpiry(Call& call) {
  const Value value = call.keyspace.Read(call.keys[0]).value;
  if (!value.exists()) return call.reply.Integer(-2);
  if (value.attributes.expires_at_ms == 0) return call.reply.Integer(-1);
  const uint64_t time_ms =
      value.attributes.expires_at_ms - (kForm.is_relative ? call.keyspace.now_ms() : 0);
  call.reply.Integer(static_cast<int64_t>((time_ms + kForm.unit_ms / 2) / kForm.unit_ms));
}

void Persist(Call& call) {
  const Keyspace::Slot slot = call.keyspace.Read(call.keys[0]);
  const bool expires = slot.value.attributes.expires_at_ms != 0;
  if (expires) ChangeExpiry(call.keyspace, slot, {ExpiryChange::Action::kRemove});
  call.reply.Integer(expires ? 1 : 0);
}

void Time(Call& call) {
  const int64_t now_ms = call.keyspace.now_ms();
  call.reply.Array(2);
  call.reply.String(std::to_string(now_ms / 1000));
  call.reply.String(std::to_string(now_ms % 1000 * 1000));
}

}  // namespace

std::span<const Command> ExpiryCommands() {
  static constexpr std::array kCommands = {
      Command{"expire", -3, Command::kWrite, kOneKey, Expire<kInSeconds>,
              "Makes a key expire after some seconds."},
      Command{"pexpire", -3, Command::kWrite, kOneKey, Expire<kInMilliseconds>,
              "Makes a key expire after some milliseconds."},
      Command{"expireat", -3, Command::kWrite, kOneKey, Expire<kAtSeconds>,
              "Makes a key expire at a Unix time."},
      Command{"pexpireat", -3, Command::kWrite, kOneKey, Expire<kAtMilliseconds>,
              "Makes a key expire at a Unix time in milliseconds."},
      Command{"ttl", 2, Command::kRead, kOneKey, TellExpiry<kInSeconds>,
              "Returns the seconds that a key has left."},
      Command{"pttl", 2, Command::kRead, kOneKey, TellExpiry<kInMilliseconds>,
              "Returns the milliseconds that a key has left."},
      Command{"expiretime", 2, Command::kRead, kOneKey, TellExpiry<kAtSeconds>,
              "Returns the Unix time at which a key expires."},
      Command{"pexpiretime", 2, Command::kRead, kOneKey, TellExpiry<kAtMilliseconds>,
              "Returns that time in milliseconds."},
      Command{"persist", 2, Command::kWrite, kOneKey, Persist, "Removes a key's expiry."},
      Command{"time", 1, Command::kNone, kNoKeys, Time, "Returns the server's time."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
