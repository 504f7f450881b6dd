// What Client's calls take and return.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hitd::inline api {

struct AddOptions {
  std::optional<int64_t> min;
  std::optional<int64_t> max;
  // Set only if the counter has none, which makes a fixed window.
  std::optional<std::chrono::milliseconds> ttl;
};

struct AddReply {
  bool added = false;  // If not, the total would have left its bounds, or 64 bits.
  int64_t total = 0;
};

struct SetOptions {
  enum class When { kAlways, kAbsent, kPresent, kEqual };

  When when = When::kAlways;
  std::string expected;                          // For kEqual.
  std::optional<std::chrono::milliseconds> ttl;  // Without one the key stays for good,
  bool keep_ttl = false;                         // or for as long as it would have.
};

// What a key holds.
struct KeyContent {
  enum class Type { kNothing, kCounter, kBytes, kLimit };

  Type type = Type::kNothing;
  int64_t total = 0;  // For kCounter.
  std::string bytes;  // For kBytes.

  bool operator==(const KeyContent&) const = default;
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

}  // namespace hitd::inline api
