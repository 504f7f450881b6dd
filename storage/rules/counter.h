#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "storage/live/keyspace.h"

namespace hitd {

// Anything but kAdded means that nothing changed.
enum class AddOutcome { kAdded, kOverflow, kNotACounter, kWrongType, kOverQuota };

struct AddResult {
  AddOutcome outcome;
  int64_t total = 0;
};

inline AddResult Sum(int64_t total, int64_t delta) {
  if (__builtin_add_overflow(total, delta, &total)) return {AddOutcome::kOverflow};
  return {AddOutcome::kAdded, total};
}

// An absent key counts from 0.
inline AddResult Sum(const Value& value, int64_t delta) {
  if (value.is_limit()) return {AddOutcome::kWrongType};
  return value.kind == Kind::kBytes ? AddResult{AddOutcome::kNotACounter} : Sum(value.total, delta);
}

AddResult AddToAnyValue(Keyspace& keyspace, const Key& key, int64_t delta);

inline AddResult Add(Keyspace& keyspace, const Key& key, int64_t delta) {
  Entry* counter = keyspace.ReadPlainCounter(key);
  if (counter == nullptr) return AddToAnyValue(keyspace, key, delta);
  const AddResult result = Sum(counter->total, delta);
  if (result.outcome == AddOutcome::kAdded) [[likely]] {
    keyspace.WritePlainIncrement(key, *counter, result.total, delta);
  }
  return result;
}

// Adds each delta to its key, in order: all of them, or none if any would fail. A key may repeat.
AddOutcome AddAll(Keyspace& keyspace, std::span<const Key> keys, std::span<const int64_t> deltas);

}  // namespace hitd
