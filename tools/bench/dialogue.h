// What each command sends, and what it must get back.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tools/bench/workload.h"

namespace hitd::bench {

inline constexpr size_t kValueBytes = 100;

// The limiter that Command::kLuaLimit calls. It answers as HIT.LIMIT does.
extern const std::string_view kLimiterScript;

struct Dialogue {
  static constexpr char kKeyMark = '\x01';

  std::string request;  // With kKeyMark for each byte of the key.
  std::string reply;    // For a ReplyMatcher. Empty where a ReplyCounter does.
};

Dialogue DialogueOf(const Workload& workload);

}  // namespace hitd::bench
