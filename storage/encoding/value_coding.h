#pragma once

// A value's bytes, the same in a log record and in a RocksDB row. See docs/log-format.md.

#include <cstddef>
#include <cstdint>

#include "storage/encoding/coding.h"
#include "storage/value.h"

namespace hitd {

inline constexpr uint8_t kHasAttributesBit = 0x80;

// What a value may take beside its `bytes`.
inline constexpr size_t kMaxValueOverheadBytes = 1 + 4 * kMaxVarintBytes;

inline char* PutValue(char* out, const Value& value) {
  const auto kind = static_cast<uint8_t>(value.kind);
  if (value.attributes.empty()) [[likely]] {
    *out++ = static_cast<char>(kind);
  } else {
    *out++ = static_cast<char>(kind | kHasAttributesBit);
    out = PutSigned(out, value.attributes.expires_at_ms);
    out = PutVarint(out, value.attributes.version);
    out = PutVarint(out, value.attributes.flags);
  }
  if (value.kind == Kind::kCounter) return PutSigned(out, value.total);
  return value.exists() ? PutString(out, value.bytes) : out;
}

inline Value GetValue(Decoder& in) {
  Value value;
  const auto head = in.Fixed<uint8_t>();
  if ((head & kHasAttributesBit) != 0) {
    value.attributes.expires_at_ms = in.Signed();
    value.attributes.version = in.Varint();
    value.attributes.flags = static_cast<uint32_t>(in.Varint());
  }
  value.kind = static_cast<Kind>(head & ~kHasAttributesBit);
  if (value.kind == Kind::kCounter) {
    value.total = in.Signed();
  } else if (value.kind > Kind::kCalendarLimit) {
    in.Fail();
  } else if (value.exists()) {
    value.bytes = in.String();
  }
  return value;
}

}  // namespace hitd
