#include <string>

#include "storage/rules/text.h"
#include "storage/rules/values.h"
#include "tests/simulation/violation.h"
#include "tests/simulation/workload.h"

namespace hitd::simulation {
namespace {

using Action = ExpiryChange::Action;

// The model's own statement of the rule.
int64_t ExpiryAfter(const ExpiryChange& expiry, const Value& value) {
  const int64_t old_ms = value.attributes.expires_at_ms;
  if (expiry.action == Action::kRemove) return 0;
  const bool sets =
      expiry.action == Action::kSet || (expiry.action == Action::kSetIfNone && old_ms == 0);
  return sets ? expiry.at_ms : old_ms;
}

bool IsPast(const Keyspace& keyspace, int64_t expires_at_ms) {
  return expires_at_ms != 0 && expires_at_ms <= keyspace.now_ms();
}

// Now and then a number, so that counters and bytes turn into each other.
std::string PickText(Random& random, size_t max_bytes) {
  if (random.OneIn(8)) return std::to_string(random.Below(1000));
  const size_t size_bytes = random.Below(max_bytes + 1);
  std::string text(size_bytes, static_cast<char>(random.Next()));
  return text;
}

}  // namespace

Command Workload::Delete() {
  const KeyId id = PickKey();
  return {"delete", {id}, [this, id](Keyspace& keyspace) {
            const bool existed = mirror_.Compare(keyspace, id).exists();
            if (existed) mirror_.Write(id, {});
            Require(hitd::Delete(keyspace, model_.key(id)) == existed, "a delete misreports");
          }};
}

Command Workload::Set() {
  const KeyId id = PickKey(Role::kText);
  const std::string text = PickText(random_, MaxValueBytes(id) / random_.Pick({1, 1, 10}));
  const auto flags = random_.Pick<uint32_t>({0, 0, 768});
  const auto run = [this, id, text, flags, picked = PickExpiry()](Keyspace& keyspace) {
    const ExpiryChange expiry = FromNow(keyspace, picked);
    Value value = ValueOfText(text, mirror_.Compare(keyspace, id).attributes);
    value.attributes.flags = flags;
    const Keyspace::Slot slot = keyspace.Read(model_.key(id));
    Put(keyspace, slot, Replacement(keyspace, slot.value, text, expiry, flags));
    Replace(keyspace, id, value, expiry);
  };
  return {"set", {id}, run, true, text.size()};
}

Command Workload::Expire() {
  const KeyId id = PickKey();
  const auto run = [this, id, picked = PickExpiry()](Keyspace& keyspace) {
    const ExpiryChange expiry = FromNow(keyspace, picked);
    Value value = mirror_.Compare(keyspace, id);
    if (!value.exists()) return;
    ChangeExpiry(keyspace, keyspace.Read(model_.key(id)), expiry);
    const int64_t expires_at_ms = ExpiryAfter(expiry, value);
    if (expiry.action == Action::kKeep ||
        (expires_at_ms == 0 && value.attributes.expires_at_ms == 0))
      return;
    value.attributes.expires_at_ms = expires_at_ms;
    mirror_.Write(id, IsPast(keyspace, expires_at_ms) ? Value{} : value);
    journal_.Count("changes of an expiry");
  };
  return {"expire", {id}, run};
}

Command Workload::Join() {
  using Outcome = JoinResult::Outcome;
  const KeyId id = PickKey(Role::kText);
  const End end = random_.OneIn(4) ? End::kFront : End::kBack;
  const std::string text = PickText(random_, random_.Pick({4, 50}));
  const auto run = [this, id, end, text](Keyspace& keyspace) {
    const Value old = mirror_.Compare(keyspace, id);
    if (old.is_limit()) return;
    std::string joined(TextOf(old).view());
    joined.insert(end == End::kFront ? 0 : joined.size(), text);
    const Value value = ValueOfText(joined, old.attributes);

    uint64_t bytes_after = value.bytes.size() - old.bytes.size();
    for (KeyId other = 0; other < shared_key_count_; ++other) {
      if (model_.Peek(other).kind == Kind::kBytes) bytes_after += model_.Peek(other).bytes.size();
    }
    Outcome outcome = Outcome::kJoined;
    if (joined.size() > MaxValueBytes(id)) {
      outcome = Outcome::kTooLarge;
    } else if (value.bytes.size() > old.bytes.size() &&
               bytes_after > keyspace.values_quota_bytes()) {
      outcome = Outcome::kOverQuota;
      model_.DependOnEverything();
      journal_.Count("joins over the quota");
    }
    const JoinResult result =
        hitd::Join(keyspace, keyspace.Read(model_.key(id)), end, text, MaxValueBytes(id));
    Require(result.outcome == outcome, "a join has the wrong outcome");
    if (outcome != Outcome::kJoined) return;
    Require(result.size_bytes == joined.size(), "a join returns the wrong size");
    mirror_.Replace(keyspace, id, value);
    if (old.bytes.size() <= Keyspace::kMaxRewrittenBytes) return;
    journal_.Count(end == End::kFront ? "joins before a long value" : "joins behind a long value");
  };
  return {"join", {id}, run, true, end == End::kFront ? MaxValueBytes(id) : text.size()};
}

Command Workload::AskVersion() {
  const KeyId id = PickKey();
  const auto run = [this, id](Keyspace& keyspace) {
    Value value = mirror_.Compare(keyspace, id);
    if (!value.exists() || value.is_limit()) return;
    const uint64_t version = EnsureVersion(keyspace, keyspace.Read(model_.key(id)));
    if (value.attributes.version != 0) {
      return Require(version == value.attributes.version, "a version changes by itself");
    }
    mirror_.NoteNewVersion(version);
    value.attributes.version = version;
    mirror_.Write(id, value);
  };
  return {"ask version", {id}, run};
}

void Workload::Replace(Keyspace& keyspace, KeyId id, Value value, const ExpiryChange& expiry) {
  value.attributes.expires_at_ms = ExpiryAfter(expiry, value);
  if (!IsPast(keyspace, value.attributes.expires_at_ms))
    return mirror_.Replace(keyspace, id, value);
  if (mirror_.Read(keyspace, id).exists()) mirror_.Write(id, {});
}

// The longest passes only by a jump of the clock.
ExpiryChange Workload::PickExpiry() {
  return {random_.Pick({Action::kKeep, Action::kRemove, Action::kSet, Action::kSetIfNone}),
          random_.Pick({-5, 0, 1, 20, 300, 300, 2000, 2000, 10'000, 3 * 3600 * 1000})};
}

// Only large values make the totals outgrow the first step of the warm-up, or a segment the room
// that it first reserved. All together they stay below the least that one load may bring.
size_t Workload::MaxValueBytes(KeyId id) const {
  constexpr size_t kKeysPerLargeValue = 24;
  return has_large_values_ && id % kKeysPerLargeValue == 0 ? 320'000 : small_value_bytes_;
}

}  // namespace hitd::simulation
