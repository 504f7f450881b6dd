#include "storage/rules/counter.h"

#include <string_view>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "storage/rules/values.h"

namespace hitd {
namespace {

// A quick yes for the usual case: every total is so far from the ends of the range that all the
// deltas together could not take it there.
bool IsPlainlySafe(Keyspace& keyspace, std::span<const Key> keys, std::span<const int64_t> deltas) {
  int64_t gains = 0;
  int64_t losses = 0;
  for (const int64_t delta : deltas) {
    int64_t& sum = delta > 0 ? gains : losses;
    if (__builtin_add_overflow(sum, delta, &sum)) return false;
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    keyspace.PrefetchRun(keys, i);
    const Value value = keyspace.Read(keys[i]).value;
    if (Sum(value, gains).outcome != AddOutcome::kAdded ||
        Sum(value, losses).outcome != AddOutcome::kAdded) {
      return false;
    }
  }
  return true;
}

AddOutcome Rehearse(Keyspace& keyspace, std::span<const Key> keys,
                    std::span<const int64_t> deltas) {
  absl::flat_hash_map<std::pair<Space, std::string_view>, int64_t> totals;
  for (size_t i = 0; i < keys.size(); ++i) {
    const auto [total, is_first] = totals.try_emplace({keys[i].space, keys[i].name});
    const AddResult result =
        Sum(is_first ? keyspace.Read(keys[i]).value : Value::Counter(total->second), deltas[i]);
    if (result.outcome != AddOutcome::kAdded) return result.outcome;
    total->second = result.total;
  }
  return AddOutcome::kAdded;
}

}  // namespace

AddResult AddToAnyValue(Keyspace& keyspace, const Key& key, int64_t delta) {
  const Keyspace::Slot slot = keyspace.Read(key);
  const AddResult result = Sum(slot.value, delta);
  if (result.outcome == AddOutcome::kAdded) {
    keyspace.WriteIncrement(slot, Value::Counter(result.total, AfterChange(keyspace, slot.value)),
                            delta);
  }
  return result;
}

AddOutcome AddAll(Keyspace& keyspace, std::span<const Key> keys, std::span<const int64_t> deltas) {
  if (!IsPlainlySafe(keyspace, keys, deltas)) {
    const AddOutcome outcome = Rehearse(keyspace, keys, deltas);
    if (outcome != AddOutcome::kAdded) return outcome;
  }
  for (size_t i = 0; i < keys.size(); ++i) Add(keyspace, keys[i], deltas[i]);
  return AddOutcome::kAdded;
}

}  // namespace hitd
