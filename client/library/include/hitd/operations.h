// What Client's calls take and return.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hitd {
inline namespace api {

template <typename Number>
struct BoundedAddOptions {
  std::optional<Number> min;
  std::optional<Number> max;
  // Set only if the counter has none, which makes a fixed window.
  std::optional<std::chrono::milliseconds> ttl;
  bool renew_ttl = false;  // Set it with every add instead.
  bool saturate = false;   // Stop at a bound, instead of adding nothing.
};

using AddOptions = BoundedAddOptions<int64_t>;
using FloatAddOptions = BoundedAddOptions<double>;

struct AddReply {
  bool added = false;  // If not, the total would have left its bounds, or 64 bits.
  int64_t total = 0;
  int64_t amount = 0;  // What was added: all, 0, or with `saturate` a part.
};

struct FloatAddReply {
  double total = 0;
  double amount = 0;
};

using UnixTime = std::chrono::sys_time<std::chrono::milliseconds>;

// From now, or at a time.
using Expiry = std::variant<std::chrono::milliseconds, UnixTime>;

// A key without an expiry counts as one that expires later than any.
enum class ExpireIf { kAlways, kHasNone, kHasOne, kLater, kSooner };

struct SetOptions {
  enum class When { kAlways, kAbsent, kPresent, kEqual, kNotEqual };

  When when = When::kAlways;
  std::string expected;                          // For kEqual and kNotEqual.
  std::optional<std::chrono::milliseconds> ttl;  // Without one the key stays for good,
  bool keep_ttl = false;                         // or for as long as it would have,
  std::optional<UnixTime> expires_at;            // or until then.
};

// What a key holds.
struct KeyContent {
  enum class Type { kNothing, kCounter, kBytes, kLimit };

  Type type = Type::kNothing;
  int64_t total = 0;  // For kCounter.
  std::string bytes;  // For kBytes.

  bool operator==(const KeyContent&) const = default;
};

// Any reply.
struct ReplyValue {
  enum class Type { kNil, kInteger, kText, kError, kArray };

  Type type = Type::kNil;
  int64_t integer = 0;
  std::string text;  // For kText, and for kError, which occurs only inside an array.
  std::vector<ReplyValue> elements;
};

struct KeyPage {
  static constexpr std::string_view kFirstCursor = "0";

  std::vector<std::string> keys;           // May be empty though more follow.
  std::optional<std::string> next_cursor;  // Nothing after the last page.
};

struct ActionLimit {
  // A sliding window's length, or "minute", "hour", "day", "week" or "month".
  using Window = std::variant<std::chrono::milliseconds, std::string>;

  std::string key;
  int64_t max = 0;
  Window window;
};

struct AttemptOptions {
  int64_t cost = 1;
  bool peek = false;                // Answers without counting.
  std::optional<std::string> zone;  // For calendar windows. Nothing means the daemon's.
};

struct AttemptReply {
  bool allowed = false;
  int64_t remaining = 0;
  std::chrono::milliseconds retry_after{0};
};

}  // namespace api
}  // namespace hitd
