#include "storage/rules/import.h"

#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "storage/rules/counter.h"
#include "storage/rules/values.h"

namespace hitd {
namespace {

using Cause = ImportConflict::Cause;

// Turns `value`, the row's, into what the key is to hold.
std::optional<Cause> Decide(ImportMode mode, const Value& old, Value& value) {
  if (mode == ImportMode::kReplace || !old.exists()) {
    const bool is_addable = mode != ImportMode::kAdd || value.kind == Kind::kCounter;
    return is_addable ? std::nullopt : std::optional(Cause::kNotACounter);
  }
  if (mode == ImportMode::kNew) {
    if (old.kind != value.kind || old.total != value.total || old.bytes != value.bytes) {
      return Cause::kOtherValue;
    }
    value.attributes = old.attributes;
    return std::nullopt;
  }
  if (old.kind != Kind::kCounter || value.kind != Kind::kCounter) return Cause::kNotACounter;
  const AddResult sum = Sum(old.total, value.total);
  value = Value::Counter(sum.total, old.attributes);
  return sum.outcome == AddOutcome::kAdded ? std::nullopt : std::optional(Cause::kOverflow);
}

}  // namespace

std::optional<ImportConflict> Import(Keyspace& keyspace, ImportMode mode, std::span<const Key> keys,
                                     std::span<const ImportedRow> rows) {
  std::vector<Value> values(rows.size());
  absl::flat_hash_map<std::string_view, size_t> latest(rows.size());
  uint64_t growth_bytes = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    keyspace.PrefetchRun(keys, i);
    values[i] = rows[i].value;
    if (IsBornExpired(keyspace, rows[i].value.attributes)) continue;
    const auto [earlier, is_first] = latest.try_emplace(keys[i].name, i);
    const Value old = is_first ? keyspace.Read(keys[i]).value : values[earlier->second];
    earlier->second = i;
    if (const std::optional<Cause> cause = Decide(mode, old, values[i])) return {{*cause, i}};
    growth_bytes += Growth(old, values[i]);
  }
  if (!keyspace.HasRoomFor(growth_bytes)) return {{Cause::kOverQuota}};

  for (size_t i = 0; i < rows.size(); ++i) {
    keyspace.PrefetchRun(keys, i);
    const Keyspace::Slot slot = keyspace.Read(keys[i]);
    const bool has_expired = IsBornExpired(keyspace, rows[i].value.attributes);
    Value& value = values[i];
    if (has_expired) {
      // Its history is still wanted, unless the name has since been taken.
      if (slot.value.exists() || rows[i].history.empty()) continue;
      value = {};
    }
    if (value == slot.value && rows[i].history.empty()) continue;
    const bool has_version = value.exists() && !slot.value.is_limit();
    value.attributes.version = has_version ? AfterChange(keyspace, slot.value).version : 0;
    rows[i].history.empty() ? keyspace.Write(slot, value)
                            : keyspace.WriteWithHistory(slot, value, rows[i].history);
  }
  return std::nullopt;
}

bool Forget(Keyspace& keyspace, const Key& key) {
  if (key.space != kHistoryDatabase) return Delete(keyspace, key);
  const Keyspace::Slot slot = keyspace.Read(key);
  ByteBuffer none;
  PutHistory(none, {});
  keyspace.WriteWithHistory(slot, {}, none.view());
  return slot.value.exists();
}

}  // namespace hitd
