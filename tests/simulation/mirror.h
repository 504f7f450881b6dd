#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "storage/live/keyspace.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/model.h"

namespace hitd::simulation {

// The model as a command sees it, at the keyspace's instant, and its comparison with the store.
class Mirror {
 public:
  Mirror(Model& model, Journal& journal) : model_(model), journal_(journal) {}

  // Absent if it has expired.
  Value Read(const Keyspace& keyspace, KeyId id);
  // The same, for a check that no reply shows.
  Value Peek(const Keyspace& keyspace, KeyId id) const;
  // The same, once the store has been seen to agree.
  Value Compare(Keyspace& keyspace, KeyId id);
  void CompareCensuses(Keyspace& keyspace);

  void Write(KeyId id, const Value& value);
  // New content, which the store has just written too. If the key had a version, it takes the
  // store's new one.
  void Replace(Keyspace& keyspace, KeyId id, Value value);
  // No version is given out twice in the life of a store.
  void NoteNewVersion(uint64_t version);

  // By commands that named the key.
  uint64_t write_count(KeyId id) { return write_counts_[id]; }

 private:
  Model& model_;
  Journal& journal_;
  std::set<uint64_t> versions_;
  std::map<KeyId, uint64_t> write_counts_;
};

}  // namespace hitd::simulation
