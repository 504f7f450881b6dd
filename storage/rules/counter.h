#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "storage/live/keyspace.h"

namespace hitd {

// Anything but kAdded means that nothing changed.
enum class AddOutcome { kAdded, kOverflow, kNotACounter };

struct AddResult {
  AddOutcome outcome;
  int64_t total = 0;
};

// The total that `value` would have after `delta`. An absent key counts from 0.
inline AddResult Sum(const Value& value, int64_t delta) {
  if (value.kind > Kind::kCounter) return {AddOutcome::kNotACounter};
  int64_t total = 0;
  if (__builtin_add_overflow(value.total, delta, &total)) return {AddOutcome::kOverflow};
  return {AddOutcome::kAdded, total};
}

inline AddResult Add(Keyspace& keyspace, const Key& key, int64_t delta) {
  const Keyspace::Slot slot = keyspace.Read(key);
  const AddResult result = Sum(slot.value, delta);
  if (result.outcome == AddOutcome::kAdded) [[likely]] {
    keyspace.WriteIncrement(slot, Value::Counter(result.total, slot.value.attributes), delta);
  }
  return result;
}

// Adds each delta to its key, in order: all of them, or none if any would fail. A key may repeat.
AddOutcome AddAll(Keyspace& keyspace, std::span<const Key> keys, std::span<const int64_t> deltas);

// Returns whether the key existed.
bool Delete(Keyspace& keyspace, const Key& key);

}  // namespace hitd
