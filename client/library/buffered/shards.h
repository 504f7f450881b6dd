#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "client/library/buffered/sum_table.h"

namespace hitd::buffered {

// The sums that gather between shipments, within a bound. Any thread may call any method.
//
// A thread keeps to one shard, and moves on when it finds that taken. So threads spread out until
// they share no cache line, and none waits for one that was preempted.
class Shards {
 public:
  enum class Outcome {
    kAdded,
    kAddedAndFilling,  // It is time to ship.
    kFull,
    kOverflow,
    kKeyTooLong,
  };

  explicit Shards(size_t max_bytes);

  Outcome Add(std::string_view key, int64_t delta) {
    const KeyProbe probe(key);
    Shard* shard = &shards_[home_shard & mask_];
    if (!shard->try_lock()) [[unlikely]] {
      shard = &LockAnother();
    }
    int64_t* sum = shard->table.Find(probe);
    if (sum == nullptr) [[unlikely]] {
      return InsertAndUnlock(*shard, key, delta);
    }
    const Outcome outcome = AddTo(*sum, delta);
    shard->unlock();
    return outcome;
  }

  // Has every Add that returned before the call. Together they take at most max_bytes.
  std::vector<SumTable> TakeAll();

  size_t bytes() const { return bytes_; }

 private:
  // Held for nanoseconds. A mutex would take a second atomic exchange, to unlock.
  struct alignas(128) Shard {
    bool try_lock() { return !locked.exchange(true, std::memory_order_acquire); }
    void lock();
    void unlock() { locked.store(false, std::memory_order_release); }

    std::atomic<bool> locked = false;
    SumTable table;
  };

  static Outcome AddTo(int64_t& sum, int64_t delta) {
    int64_t result = 0;
    if (__builtin_add_overflow(sum, delta, &result)) return Outcome::kOverflow;
    sum = result;
    return Outcome::kAdded;
  }

  Shard& LockAnother();
  Outcome InsertAndUnlock(Shard& shard, std::string_view key, int64_t delta);
  Outcome AddWhereKnown(const KeyProbe& probe, int64_t delta);
  bool Reserve(size_t bytes);

  static inline thread_local constinit size_t home_shard = 0;

  const size_t max_bytes_;
  std::vector<Shard> shards_;
  const size_t mask_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace hitd::buffered
