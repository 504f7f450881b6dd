#include "tests/simulation/mirror.h"

#include <string>

#include <fmt/core.h>

#include "tests/simulation/violation.h"

namespace hitd::simulation {
namespace {

std::string Describe(const Value& value) {
  if (!value.exists()) return "nothing";
  return fmt::format("(kind {}, total {}, {} bytes, version {}, expiry {})",
                     static_cast<int>(value.kind), value.total, value.bytes.size(),
                     value.attributes.version, value.attributes.expires_at_ms);
}

// The model keeps a limit's events in its own way, so they are compared through their verdicts.
Value Comparable(const Value& value) {
  if (!value.is_limit()) return value;
  return {.kind = value.kind, .attributes = {.expires_at_ms = value.attributes.expires_at_ms}};
}

}  // namespace

Value Mirror::Read(const Keyspace& keyspace, KeyId id) {
  const Value value = Peek(keyspace, id);
  if (model_.Read(id).kind != value.kind) journal_.Count("reads of a key that had expired");
  return value;
}

Value Mirror::Peek(const Keyspace& keyspace, KeyId id) const {
  const Value& value = model_.Peek(id);
  const int64_t expires_at_ms = value.attributes.expires_at_ms;
  return expires_at_ms == 0 || keyspace.now_ms() <= expires_at_ms ? value : Value{};
}

Value Mirror::Compare(Keyspace& keyspace, KeyId id) {
  const Key& key = model_.key(id);
  const Value found = keyspace.Read(key).value;
  const Value expected = Read(keyspace, id);
  if (Comparable(found) == Comparable(expected)) return expected;
  throw Violation(
      fmt::format("{} holds {} and should hold {}", key.name, Describe(found), Describe(expected)));
}

void Mirror::CompareCensuses(Keyspace& keyspace) {
  for (Space space = 0; space < kSpaceCount; ++space) {
    Require(keyspace.ReadCensus(space) == model_.ReadCensus(space), "a census is wrong");
  }
}

void Mirror::Write(KeyId id, const Value& value) {
  ++write_counts_[id];
  model_.Write(id, value);
}

void Mirror::Replace(Keyspace& keyspace, KeyId id, Value value) {
  if (value.attributes.version != 0) {
    value.attributes.version = keyspace.Read(model_.key(id)).value.attributes.version;
    NoteNewVersion(value.attributes.version);
  }
  Write(id, value);
}

void Mirror::NoteNewVersion(uint64_t version) {
  Require(version != 0 && versions_.insert(version).second, "a version is missing or repeats");
  journal_.Count("new versions");
}

}  // namespace hitd::simulation
