#include "daemon/commands/expiry_options.h"

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command_table.h"

namespace hitd::daemon {
namespace {

std::optional<TimeForm> TimeFormOf(std::string_view option) {
  if (IsWord(option, "ex")) return kInSeconds;
  if (IsWord(option, "px")) return kInMilliseconds;
  if (IsWord(option, "exat")) return kAtSeconds;
  if (IsWord(option, "pxat")) return kAtMilliseconds;
  return std::nullopt;
}

std::optional<int64_t> ReadTime(Call& call, std::string_view text, TimeForm form, int64_t least) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) {
    call.reply.Error(kNotAnInteger);
    return std::nullopt;
  }
  int64_t time_ms = 0;
  if (*number < least || __builtin_mul_overflow(*number, form.unit_ms, &time_ms) ||
      __builtin_add_overflow(time_ms, form.is_relative ? call.keyspace.now_ms() : 0, &time_ms)) {
    call.reply.Error(fmt::format("ERR invalid expire time in '{}' command",
                                 FindCommand(call.arguments[0])->name));
    return std::nullopt;
  }
  return time_ms;
}

}  // namespace

std::optional<int64_t> ReadTimeMs(Call& call, std::string_view text, TimeForm form) {
  return ReadTime(call, text, form, INT64_MIN);
}

std::optional<int64_t> ReadPositiveTimeMs(Call& call, std::string_view text, TimeForm form) {
  return ReadTime(call, text, form, 1);
}

ExpiryOption::Taken ExpiryOption::Take(Arguments arguments, size_t& i) {
  if (IsWord(arguments[i], word_)) {
    has_word_ = true;
    action_ = word_action_;
    return form_ ? Taken::kBad : Taken::kTaken;
  }
  const std::optional<TimeForm> form = TimeFormOf(arguments[i]);
  if (!form) return Taken::kNotMine;
  if (has_word_ || (form_ && form_ != form) || i + 1 == arguments.size()) return Taken::kBad;
  form_ = form;
  time_ = arguments[++i];
  return Taken::kTaken;
}

std::optional<ExpiryChange> ExpiryOption::Read(Call& call) const {
  if (!form_) return ExpiryChange{action_};
  const std::optional<int64_t> at_ms = ReadPositiveTimeMs(call, time_, *form_);
  if (!at_ms) return std::nullopt;
  return ExpiryChange{ExpiryChange::Action::kSet, *at_ms};
}

}  // namespace hitd::daemon
