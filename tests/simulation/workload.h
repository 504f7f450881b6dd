#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "storage/live/keyspace.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/model.h"
#include "tests/simulation/random.h"

namespace hitd::simulation {

// `run` applies a rule to the store and the same change to the model, and throws a Violation
// where the two disagree.
struct Command {
  std::string_view name;
  std::vector<KeyId> keys;
  std::function<void(Keyspace&)> run;
  bool writes = true;
  size_t value_bytes = 0;
};

// A client of HIT.ONCE. It adds each sequence number to a counter of its own, so the right total
// follows from the sequence alone, without the model.
struct OnceWriter {
  KeyId key;
  KeyId counter;
  uint64_t next = 1;
  uint64_t last_sent = 0;
  uint64_t last_durable = 0;  // After a crash it sends everything after this again.
};

// The keys of one seed, and the commands on them. A new kind of record needs one method here and
// one row in Pick().
class Workload {
 public:
  Workload(Random& random, Model& model, Journal& journal);

  std::vector<OnceWriter>& writers() { return writers_; }

  Command Pick();
  Command Once(OnceWriter& writer);
  // Reads every key and census.
  Command Audit();
  // Every writer must have had a reply to all that it sent.
  Command AuditWriters();

 private:
  Command Add();
  Command AddAll();
  Command Delete();
  Command Set();
  Command Get();
  Command CountKeys();

  KeyId PickKey();
  int64_t PickDelta();
  void Compare(Keyspace& keyspace, KeyId id);
  void CompareCensuses(Keyspace& keyspace);

  Random& random_;
  Model& model_;
  Journal& journal_;
  size_t shared_key_count_;
  size_t max_value_bytes_;
  std::vector<OnceWriter> writers_;
};

}  // namespace hitd::simulation
