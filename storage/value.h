#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "storage/key.h"

namespace hitd {

// These numbers are stored.
enum class Kind : uint8_t { kAbsent = 0, kCounter = 1, kBytes = 2 };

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
  bool IsExpiredAt(int64_t now_ms) const {
    return attributes.expires_at_ms != 0 && attributes.expires_at_ms < now_ms;
  }

  Kind kind = Kind::kAbsent;
  int64_t total = 0;
  std::string_view bytes;
  Attributes attributes;
};

// What one database holds, in memory or not.
struct Census {
  bool operator==(const Census&) const = default;

  uint64_t keys = 0;
  uint64_t value_bytes = 0;  // Of the values that are not counters.
};
using Censuses = std::array<Census, kDatabaseCount>;

}  // namespace hitd
