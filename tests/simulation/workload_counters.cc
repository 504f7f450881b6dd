#include <algorithm>
#include <limits>
#include <map>

#include "storage/rules/bounded.h"
#include "storage/rules/counter.h"
#include "storage/rules/import.h"
#include "tests/simulation/violation.h"
#include "tests/simulation/workload.h"

namespace hitd::simulation {
namespace {

// The model's own statement of the rule for adding.
AddOutcome Increase(Value& value, int64_t delta) {
  if (value.is_limit()) return AddOutcome::kWrongType;
  if (value.kind == Kind::kBytes) return AddOutcome::kNotACounter;
  if (__builtin_add_overflow(value.total, delta, &value.total)) return AddOutcome::kOverflow;
  value.kind = Kind::kCounter;
  return AddOutcome::kAdded;
}

}  // namespace

Command Workload::Add() { return AddTo(PickKey(random_.Pick({Role::kCounter, Role::kAny}))); }

Command Workload::AddTo(KeyId id) {
  return {"add", {id}, [this, id, delta = PickDelta()](Keyspace& keyspace) {
            Value value = mirror_.Read(keyspace, id);
            const AddOutcome outcome = Increase(value, delta);
            const AddResult result = hitd::Add(keyspace, model_.key(id), delta);
            Require(result.outcome == outcome, "an addition has the wrong outcome");
            if (outcome != AddOutcome::kAdded) return;
            Require(result.total == value.total, "an addition returns the wrong total");
            mirror_.Replace(keyspace, id, value);
            model_.AddGain(id, delta);
          }};
}

Command Workload::AddAll() {
  std::vector<KeyId> ids(random_.Between(2, random_.Pick({3, 12})));
  std::vector<int64_t> deltas(ids.size());
  std::ranges::generate(ids, [this] { return PickKey(Role::kCounter); });
  std::ranges::generate(deltas, [this] { return PickDelta(); });
  return {"add all", ids, [this, ids, deltas](Keyspace& keyspace) {
            std::map<KeyId, Value> values;
            AddOutcome outcome = AddOutcome::kAdded;
            for (size_t i = 0; i < ids.size() && outcome == AddOutcome::kAdded; ++i) {
              Value& value = values.emplace(ids[i], mirror_.Read(keyspace, ids[i])).first->second;
              outcome = Increase(value, deltas[i]);
            }
            std::vector<Key> keys(ids.size());
            std::ranges::transform(ids, keys.begin(), [this](KeyId id) { return model_.key(id); });
            Require(hitd::AddAll(keyspace, keys, deltas) == outcome,
                    "an addition to several keys has the wrong outcome");
            if (outcome != AddOutcome::kAdded) return;
            for (const auto& [id, value] : values) mirror_.Replace(keyspace, id, value);
            for (size_t i = 0; i < ids.size(); ++i) model_.AddGain(ids[i], deltas[i]);
          }};
}

Command Workload::AddWithin() {
  const KeyId id = PickKey(Role::kCounter);
  const BoundedAdd<int64_t> picked{.delta = PickDelta(),
                                   .lowest = random_.Pick({-100, 0}),
                                   .highest = random_.Pick({100, 1000, 100'000}),
                                   .saturate = random_.OneIn(2),
                                   .expiry = PickExpiry()};
  const auto run = [this, id, picked](Keyspace& keyspace) {
    BoundedAdd<int64_t> add = picked;
    add.expiry = FromNow(keyspace, add.expiry);
    Value value = mirror_.Read(keyspace, id);
    const BoundedResult<int64_t> result = hitd::AddWithin(keyspace, model_.key(id), add);

    AddOutcome outcome = Increase(value, 0);
    const __int128_t wanted = __int128_t{value.total} + add.delta;
    const auto total =
        static_cast<int64_t>(std::clamp<__int128_t>(wanted, add.lowest, add.highest));
    const bool goes_ahead = total == wanted || add.saturate;
    int64_t applied = 0;
    if (outcome == AddOutcome::kAdded && goes_ahead) {
      if (__builtin_sub_overflow(total, value.total, &applied)) outcome = AddOutcome::kOverflow;
      value.total = total;
    }
    Require(result.outcome == outcome, "a bounded addition has the wrong outcome");
    if (outcome != AddOutcome::kAdded) return;
    Require(
        result.in_bounds == goes_ahead && result.total == value.total && result.applied == applied,
        "a bounded addition has the wrong result");
    if (!goes_ahead) return journal_.Count("additions that a bound refused");
    if (total != wanted) journal_.Count("additions that stopped at a bound");
    Replace(keyspace, id, value, add.expiry);
    // An expiry in the past makes it a delete.
    if (mirror_.Peek(keyspace, id).exists()) model_.AddGain(id, applied);
  };
  return {"add within", {id}, run};
}

Command Workload::Forget() {
  const KeyId id = PickKey(Role::kCounter);
  const auto run = [this, id](Keyspace& keyspace) {
    const bool existed = mirror_.Compare(keyspace, id).exists();
    if (existed || model_.key(id).space == kHistoryDatabase) mirror_.Write(id, {});
    model_.SetGain(id, 0);
    Require(hitd::Forget(keyspace, model_.key(id)) == existed, "an erasure misreports");
  };
  return {"forget", {id}, run};
}

Command Workload::Restore() {
  const KeyId id = PickKey(Role::kCounter);
  if (model_.key(id).space != kHistoryDatabase) return AddTo(id);
  const auto run = [this, id, gain = PickDelta() | 1](Keyspace& keyspace) {
    Value value = Value::Counter(gain);
    const Series one_bucket = {{MinuteAt(keyspace.now_ms()) - 100, gain}};
    ByteBuffer history;
    PutHistory(history, {one_bucket, one_bucket, one_bucket});
    const ImportedRow row{value, history.view()};
    const Value old = mirror_.Compare(keyspace, id);
    Require(!Import(keyspace, ImportMode::kReplace, {&model_.key(id), 1}, {&row, 1}),
            "an import is refused");
    if (!old.is_limit()) value.attributes.version = old.attributes.version;
    mirror_.Replace(keyspace, id, value);
    model_.SetGain(id, gain);
  };
  return {"restore", {id}, run};
}

int64_t Workload::PickDelta() {
  if (random_.OneIn(50)) return std::numeric_limits<int64_t>::max() / random_.Pick({-2, 2});
  return static_cast<int64_t>(random_.Below(200)) - 50;
}

}  // namespace hitd::simulation
