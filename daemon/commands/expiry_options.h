#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "daemon/commands/command.h"
#include "storage/rules/values.h"

namespace hitd::daemon {

// How a command states a time.
struct TimeForm {
  bool operator==(const TimeForm&) const = default;

  int64_t unit_ms;
  bool is_relative;
};
inline constexpr TimeForm kInSeconds{1000, true};
inline constexpr TimeForm kInMilliseconds{1, true};
inline constexpr TimeForm kAtSeconds{1000, false};
inline constexpr TimeForm kAtMilliseconds{1, false};

// Each returns nothing, having replied the error, unless `text` is a time that fits.
std::optional<int64_t> ReadTimeMs(Call& call, std::string_view text, TimeForm form);
// It must also be above zero.
std::optional<int64_t> ReadPositiveTimeMs(Call& call, std::string_view text, TimeForm form);

// The one expiry among a command's options: a time, or a word such as KEEPTTL in its place.
class ExpiryOption {
 public:
  enum class Taken { kNotMine, kTaken, kBad };

  // `word` stands for `word_action`, and no option at all for `default_action`.
  ExpiryOption(std::string_view word, ExpiryChange::Action word_action,
               ExpiryChange::Action default_action)
      : word_(word), word_action_(word_action), action_(default_action) {}

  // Looks at `arguments[i]`, and moves `i` to the last argument that it uses.
  Taken Take(Arguments arguments, size_t& i);
  bool is_given() const { return has_word_ || form_; }
  bool has_time() const { return form_.has_value(); }

  // Returns nothing, having replied the error, if the time is bad.
  std::optional<ExpiryChange> Read(Call& call) const;

 private:
  std::string_view word_;
  ExpiryChange::Action word_action_;
  ExpiryChange::Action action_;
  bool has_word_ = false;
  std::optional<TimeForm> form_;
  std::string_view time_;
};

}  // namespace hitd::daemon
