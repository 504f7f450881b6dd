#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "storage/key.h"

namespace hitd {

// These numbers are stored.
enum class Kind : uint8_t {
  kAbsent = 0,
  kCounter = 1,
  kBytes = 2,
  kSlidingLimit = 3,  // The bytes of a limit are its events.
  kCalendarLimit = 4,
};

// What a value may carry beside its content. A plain counter has none, and pays for none.
struct Attributes {
  bool operator==(const Attributes&) const = default;
  bool empty() const { return *this == Attributes{}; }

  int64_t expires_at_ms = 0;  // Unix time; 0 for never.
  uint64_t version = 0;
  uint32_t flags = 0;
};

// Borrows `bytes`.
struct Value {
  static Value Counter(int64_t total, const Attributes& attributes = {}) {
    return {.kind = Kind::kCounter, .total = total, .attributes = attributes};
  }
  static Value Bytes(std::string_view bytes, const Attributes& attributes = {}) {
    return {.kind = Kind::kBytes, .bytes = bytes, .attributes = attributes};
  }

  bool operator==(const Value&) const = default;
  bool exists() const { return kind != Kind::kAbsent; }
  bool is_limit() const { return kind >= Kind::kSlidingLimit; }
  bool IsExpiredAt(int64_t now_ms) const {
    return attributes.expires_at_ms != 0 && attributes.expires_at_ms < now_ms;
  }

  Kind kind = Kind::kAbsent;
  int64_t total = 0;
  std::string_view bytes;
  Attributes attributes;
};

// The part of a value's bytes that a splice keeps. New bytes then go behind it.
struct Kept {
  uint32_t offset = 0;
  uint32_t size_bytes = 0;
};

// What one space holds, in memory or not. A key counts until it is deleted, even if it has expired.
struct Census {
  bool operator==(const Census&) const = default;

  // `sign` is 1 for a value that comes and -1 for one that goes.
  void Count(const Value& value, int sign) {
    if (!value.exists()) return;
    keys += sign;
    if (value.attributes.expires_at_ms != 0) expiring_keys += sign;
    if (value.kind == Kind::kBytes) value_bytes += sign * value.bytes.size();
  }

  uint64_t keys = 0;
  uint64_t expiring_keys = 0;
  uint64_t value_bytes = 0;  // Of the values that are neither counters nor limits.
};
using Censuses = std::array<Census, kSpaceCount>;

}  // namespace hitd
