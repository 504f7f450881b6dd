#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "storage/encoding/byte_buffer.h"
#include "storage/executor.h"
#include "storage/live/keyspace.h"
#include "storage/totals/totals.h"

namespace hitd {

// Keys to bring into memory.
class LoadList {
 public:
  void Add(const Key& key);
  size_t size() const { return size_; }
  // The keys that come after this call are only a guess at what is needed next. They are left out
  // once the load has grown large.
  void EndRequired() { required_ = size_; }

 private:
  friend class Loader;

  ByteBuffer rows_;
  size_t size_ = 0;
  size_t required_ = SIZE_MAX;
  uint32_t spaces_ = 0;
};

// Reads keys from the totals into the table, off the store's thread: those that a command waits
// for, and after a start all that fit.
//
// A load that comes back late must not undo a newer change. So it overwrites no resident entry,
// and nothing that changed after horizon_sequence() may be evicted.
class Loader {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Loader(const Totals& totals, Keyspace& keyspace, Executor& executor, size_t table_bytes)
      : totals_(totals), keyspace_(keyspace), executor_(executor), table_bytes_(table_bytes) {}

  // Unless it reports an error, every required key is resident from `done` until the turn ends.
  void Load(LoadList keys, Done done);

  // Starts the loads that wait. The totals hold everything up to `folded_sequence`.
  void Poll(uint64_t folded_sequence);

  // Loads the first keys before it returns, which for a small store is all of them.
  void StartWarmUp(uint64_t folded_sequence);

  // The oldest state of the totals that a load may be reading.
  uint64_t horizon_sequence(uint64_t folded_sequence) const {
    return reading_from_.empty() ? folded_sequence : *reading_from_.begin();
  }

  size_t queued_bytes() const { return queued_bytes_; }
  uint64_t cold_read_count() const { return cold_read_count_; }
  bool warming_up() const { return warming_up_; }

 private:
  struct Request {
    LoadList keys;
    Done done;
    size_t keys_per_read = 0;
    bool was_read = false;
    ByteBuffer found;  // Pairs of a row and its value.
    absl::Status status;
  };
  struct WarmUpStep {
    ByteBuffer found;
    std::string next_row;  // Empty after the last.
    absl::Status status;
  };

  void Submit(uint64_t folded_sequence, std::function<void()> work, std::function<void()> done);
  void Read(std::vector<Request>& requests) const;  // On any thread.
  void Read(Request& request) const;                // On any thread.
  void Read(WarmUpStep& step) const;                // On any thread.
  void Finish(std::vector<Request>& requests, uint64_t folded_sequence);
  void Finish(WarmUpStep& step, uint64_t folded_sequence);
  void Insert(const ByteBuffer& found, uint64_t folded_sequence);

  const Totals& totals_;
  Keyspace& keyspace_;
  Executor& executor_;
  size_t table_bytes_;

  std::deque<Request> waiting_;
  std::multiset<uint64_t> reading_from_;  // One for each job in flight.
  size_t queued_bytes_ = 0;
  uint64_t cold_read_count_ = 0;

  bool warming_up_ = false;
  std::shared_ptr<WarmUpStep> next_warm_up_;  // Null while one is in flight.
};

}  // namespace hitd
