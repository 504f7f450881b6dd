#pragma once

// At most once: each writer's last sequence number is kept with the result that it had, in the
// same frame as the change.

#include <cstdint>
#include <string_view>

#include "storage/live/keyspace.h"

namespace hitd {

struct OnceCheck {
  enum class Verdict { kNew, kRepeat, kStale };

  Verdict verdict;
  uint64_t last_sequence = 0;
  std::string_view result;  // For kRepeat. Good until the writer is next written.
};

// `writer` is in kWriterSpace.
inline OnceCheck CheckOnce(Keyspace& keyspace, const Key& writer, uint64_t sequence) {
  const Value last = keyspace.Read(writer).value;
  const uint64_t last_sequence = last.attributes.version;
  if (!last.exists() || sequence > last_sequence) return {OnceCheck::Verdict::kNew, last_sequence};
  if (sequence < last_sequence) return {OnceCheck::Verdict::kStale, last_sequence};
  return {OnceCheck::Verdict::kRepeat, last_sequence, last.bytes};
}

inline void RememberOnce(Keyspace& keyspace, const Key& writer, uint64_t sequence,
                         std::string_view result, int64_t lifetime_ms) {
  keyspace.Write(keyspace.Read(writer),
                 Value::Bytes(result, {.expires_at_ms = keyspace.now_ms() + lifetime_ms,
                                       .version = sequence}));
}

}  // namespace hitd
