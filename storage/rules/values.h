#pragma once

// Storing, expiring and deleting a value of any kind.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "storage/live/keyspace.h"

namespace hitd {

// What must be true of a key for a write to go ahead.
struct Condition {
  enum class Test { kAlways, kAbsent, kPresent, kEqual, kNotEqual, kVersion };

  bool reads_text() const { return test == Test::kEqual || test == Test::kNotEqual; }
  bool HoldsFor(const Value& value) const;

  Test test = Test::kAlways;
  std::string_view text;
  uint64_t version = 0;
};

// What a write does to a key's expiry.
struct ExpiryChange {
  enum class Action { kKeep, kRemove, kSet, kSetIfNone };

  int64_t Apply(int64_t expires_at_ms) const {
    if (action == Action::kKeep || (action == Action::kSetIfNone && expires_at_ms != 0)) {
      return expires_at_ms;
    }
    // 0 would mean never.
    return action == Action::kRemove ? 0 : std::max<int64_t>(at_ms, 1);
  }

  Action action = Action::kKeep;
  int64_t at_ms = 0;
};

// The attributes for new content in the place of `old`. Only a key whose version somebody has asked
// for keeps getting one.
inline Attributes AfterChange(Keyspace& keyspace, const Value& old,
                              const ExpiryChange& expiry = {}) {
  return {expiry.Apply(old.attributes.expires_at_ms),
          old.attributes.version == 0 ? 0 : keyspace.NewVersion(), old.attributes.flags};
}

// Whether a value that is written with these is gone at once.
inline bool IsBornExpired(const Keyspace& keyspace, const Attributes& attributes) {
  return attributes.expires_at_ms != 0 && attributes.expires_at_ms <= keyspace.now_ms();
}

// How much more of the quota `value` takes than `old`.
inline uint64_t Growth(const Value& old, const Value& value) {
  const size_t old_bytes = old.kind == Kind::kBytes ? old.bytes.size() : 0;
  return value.bytes.size() - std::min(old_bytes, value.bytes.size());
}

// `text` in the place of whatever the slot has.
Value Replacement(Keyspace& keyspace, const Value& old, std::string_view text,
                  const ExpiryChange& expiry, uint32_t flags = 0);

// Writes the value, or deletes the key if the value has already expired. The caller has checked
// the quota.
void Put(Keyspace& keyspace, const Keyspace::Slot& slot, const Value& value);

// For a key that exists. Its content and its version stay.
void ChangeExpiry(Keyspace& keyspace, const Keyspace::Slot& slot, const ExpiryChange& expiry);

// For a key that exists. It is a write if the key has no version yet.
uint64_t EnsureVersion(Keyspace& keyspace, const Keyspace::Slot& slot);

// Returns whether the key existed.
bool Delete(Keyspace& keyspace, const Key& key);

struct JoinResult {
  enum class Outcome { kJoined, kTooLarge, kOverQuota };

  Outcome outcome;
  size_t size_bytes = 0;
};

// Adds text to one end of a value that is no limit. An absent key counts as empty. At the front,
// it logs the whole value again.
enum class End { kFront, kBack };
JoinResult Join(Keyspace& keyspace, const Keyspace::Slot& slot, End end, std::string_view text,
                size_t max_bytes);

}  // namespace hitd
