#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "storage/live/keyspace.h"
#include "storage/rules/values.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/mirror.h"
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
  bool has_large_values() const { return has_large_values_; }
  // They end with their process.
  void ForgetWatches() { watched_.clear(); }

  Command Pick();
  Command Flush();
  Command WatchEveryKey();
  Command CheckWatches();
  Command Once(OnceWriter& writer);
  // Reads every key and census.
  Command Audit();
  // Every writer must have had a reply to all that it sent.
  Command AuditWriters();

 private:
  // What a key is mostly used for. Now and then a command meets a key of another role.
  enum class Role { kText, kCounter, kLimit, kAny };
  static constexpr size_t kRoleCount = 4;

  struct Watched {
    KeyId id;
    Watches::Ticket ticket;
    uint64_t write_count;
    bool existed;
  };

  // workload.cc
  Command Get();
  Command CountKeys();
  Command FlushBetweenHits();
  Command Several();
  Command Watch();
  // workload_counters.cc
  Command Add();
  Command AddTo(KeyId id);
  Command AddAll();
  Command AddWithin();
  Command Forget();
  Command Restore();
  // workload_values.cc
  Command Delete();
  Command Set();
  Command Expire();
  Command Join();
  Command AskVersion();
  // workload_limits.cc
  Command Limit();

  Command FlushOf(Space database);
  Command WatchOf(KeyId id);
  void Check(Keyspace& keyspace, const Watched& watched);
  KeyId PickKey();
  KeyId PickKey(Role role);
  int64_t PickDelta();
  // Its time counts from the instant of the command.
  ExpiryChange PickExpiry();
  size_t MaxValueBytes(KeyId id) const;
  // Writes new content to the model, or deletes the key if `expiry` is not in the future.
  void Replace(Keyspace& keyspace, KeyId id, Value value, const ExpiryChange& expiry);

  Random& random_;
  Model& model_;
  Journal& journal_;
  Mirror mirror_{model_, journal_};
  bool has_large_values_;
  size_t shared_key_count_;
  size_t small_value_bytes_;
  uint64_t favourites_;  // A bit for each row of Pick() that this seed takes far more often.
  std::vector<OnceWriter> writers_;
  std::deque<Watched> watched_;
};

inline ExpiryChange FromNow(const Keyspace& keyspace, ExpiryChange expiry) {
  expiry.at_ms += keyspace.now_ms();
  return expiry;
}

}  // namespace hitd::simulation
