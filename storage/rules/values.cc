#include "storage/rules/values.h"

#include <string>

#include "storage/rules/text.h"

namespace hitd {
namespace {

void ChangeAttributes(Keyspace& keyspace, const Keyspace::Slot& slot,
                      const Attributes& attributes) {
  const Value& old = slot.value;
  if (old.kind == Kind::kCounter)
    return keyspace.Write(slot, Value::Counter(old.total, attributes));
  keyspace.Splice(slot, {0, static_cast<uint32_t>(old.bytes.size())},
                  {.kind = old.kind, .attributes = attributes});
}

}  // namespace

bool Condition::HoldsFor(const Value& value) const {
  switch (test) {
    case Test::kAlways:
      return true;
    case Test::kAbsent:
      return !value.exists();
    case Test::kPresent:
      return value.exists();
    case Test::kEqual:
      return value.exists() && TextOf(value).view() == text;
    case Test::kNotEqual:
      return !value.exists() || TextOf(value).view() != text;
    case Test::kVersion:
      return version != 0 && value.attributes.version == version;
  }
  return false;
}

Value Replacement(Keyspace& keyspace, const Value& old, std::string_view text,
                  const ExpiryChange& expiry, uint32_t flags) {
  Attributes attributes = AfterChange(keyspace, old, expiry);
  attributes.flags = flags;
  if (old.is_limit()) attributes.version = 0;
  return ValueOfText(text, attributes);
}

void Put(Keyspace& keyspace, const Keyspace::Slot& slot, const Value& value) {
  if (!IsBornExpired(keyspace, value.attributes)) return keyspace.Write(slot, value);
  if (slot.value.exists()) keyspace.Write(slot, {});
}

void ChangeExpiry(Keyspace& keyspace, const Keyspace::Slot& slot, const ExpiryChange& expiry) {
  if (expiry.action == ExpiryChange::Action::kKeep) return;
  Attributes attributes = slot.value.attributes;
  attributes.expires_at_ms = expiry.Apply(attributes.expires_at_ms);
  if (IsBornExpired(keyspace, attributes)) return keyspace.Write(slot, {});
  if (attributes.expires_at_ms != 0 || attributes != slot.value.attributes) {
    ChangeAttributes(keyspace, slot, attributes);
  }
}

uint64_t EnsureVersion(Keyspace& keyspace, const Keyspace::Slot& slot) {
  Attributes attributes = slot.value.attributes;
  if (attributes.version != 0) return attributes.version;
  attributes.version = keyspace.NewVersion();
  ChangeAttributes(keyspace, slot, attributes);
  return attributes.version;
}

bool Delete(Keyspace& keyspace, const Key& key) {
  const Keyspace::Slot slot = keyspace.Read(key);
  if (slot.value.exists()) keyspace.Write(slot, {});
  return slot.value.exists();
}

JoinResult Join(Keyspace& keyspace, const Keyspace::Slot& slot, End end, std::string_view text,
                size_t max_bytes) {
  const TextOf old_text(slot.value);
  const std::string_view old = old_text.view();
  const size_t size_bytes = old.size() + text.size();
  if (size_bytes > max_bytes) return {JoinResult::Outcome::kTooLarge};
  const Attributes attributes = AfterChange(keyspace, slot.value);

  // A short one is rebuilt, since it may turn into a counter or stop being one.
  if (end == End::kBack && old.size() > Keyspace::kMaxRewrittenBytes) {
    if (!keyspace.HasRoomFor(text.size())) return {JoinResult::Outcome::kOverQuota};
    keyspace.Splice(slot, {0, static_cast<uint32_t>(old.size())}, Value::Bytes(text, attributes));
  } else {
    const std::string joined =
        end == End::kBack ? std::string(old).append(text) : std::string(text).append(old);
    const Value value = ValueOfText(joined, attributes);
    if (!keyspace.HasRoomFor(Growth(slot.value, value))) return {JoinResult::Outcome::kOverQuota};
    keyspace.Write(slot, value);
  }
  return {JoinResult::Outcome::kJoined, size_bytes};
}

}  // namespace hitd
