#include "storage/rules/bounded.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "storage/rules/text.h"

namespace hitd {
namespace {

constexpr size_t kOrdinaryFloatBytes = 64;

// `Wide` holds any sum of two `Number`s, if only as an infinity.
template <typename Wide, typename Number>
BoundedResult<Number> Bound(Number old, const BoundedAdd<Number>& add) {
  const Wide wanted = Wide{old} + add.delta;
  const Wide total = std::clamp<Wide>(wanted, add.lowest, add.highest);
  if (total != wanted && !add.saturate) return {AddOutcome::kAdded, old, 0, false};
  const Wide applied = total - old;
  if (applied < std::numeric_limits<Number>::lowest() ||
      applied > std::numeric_limits<Number>::max()) {
    return {AddOutcome::kOverflow};
  }
  return {AddOutcome::kAdded, static_cast<Number>(total), static_cast<Number>(applied)};
}

}  // namespace

BoundedResult<int64_t> AddWithin(Keyspace& keyspace, const Key& key,
                                 const BoundedAdd<int64_t>& add) {
  const Keyspace::Slot slot = keyspace.Read(key);
  if (const AddOutcome outcome = Sum(slot.value, 0).outcome; outcome != AddOutcome::kAdded) {
    return {outcome};
  }
  const BoundedResult<int64_t> result = Bound<__int128_t>(slot.value.total, add);
  if (result.outcome != AddOutcome::kAdded || !result.in_bounds) return result;
  const Value value = Value::Counter(result.total, AfterChange(keyspace, slot.value, add.expiry));
  if (IsBornExpired(keyspace, value.attributes)) {
    Put(keyspace, slot, value);
  } else {
    keyspace.WriteIncrement(slot, value, result.applied);
  }
  return result;
}

BoundedResult<long double> AddWithin(Keyspace& keyspace, const Key& key,
                                     const BoundedAdd<long double>& add) {
  const Keyspace::Slot slot = keyspace.Read(key);
  if (slot.value.is_limit()) return {AddOutcome::kWrongType};
  const std::optional<long double> old =
      slot.value.kind == Kind::kBytes ? ParseFloat(slot.value.bytes) : slot.value.total;
  if (!old) return {AddOutcome::kNotACounter};
  if (std::isinf(*old)) return {AddOutcome::kOverflow};
  const BoundedResult<long double> result = Bound<long double>(*old, add);
  if (result.outcome != AddOutcome::kAdded || !result.in_bounds) return result;
  const std::string text = FormatFloat(result.total);
  const Value value = ValueOfText(text, AfterChange(keyspace, slot.value, add.expiry));
  // A float of an ordinary length is an increment, and those go on past the quota.
  if (text.size() > kOrdinaryFloatBytes && !keyspace.HasRoomFor(Growth(slot.value, value))) {
    return {AddOutcome::kOverQuota};
  }
  Put(keyspace, slot, value);
  return result;
}

}  // namespace hitd
