#include "client/library/buffered/shards.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "hitd/request_budget.h"

namespace hitd::buffered {
namespace {

constexpr size_t kMaxShards = 256;
constexpr size_t kMaxBytes = UINT32_MAX;  // For a SumTable's offsets.
constexpr int kSpinsBeforePause = 100;

// More than can run at once, so that one is nearly always free.
size_t ShardCount() {
  const size_t cores = std::max(std::thread::hardware_concurrency(), 1U);
  return std::min(std::bit_ceil(4 * cores), kMaxShards);
}

// A sleep, since a yield would not let a holder of lower priority run.
void Pause() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

}  // namespace

void Shards::Shard::lock() {
  for (int tries = 1; !try_lock(); ++tries) {
    if (tries % kSpinsBeforePause == 0) Pause();
  }
}

Shards::Shards(size_t max_bytes)
    : max_bytes_(std::min(max_bytes, kMaxBytes)),
      shards_(ShardCount()),
      mask_(shards_.size() - 1) {}

std::vector<SumTable> Shards::TakeAll() {
  std::vector<SumTable> tables;
  tables.reserve(shards_.size());
  size_t taken_bytes = 0;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard);
    taken_bytes += shard.table.bytes();
    tables.push_back(std::exchange(shard.table, {}));
  }
  // Only now, or the later shards could grow into the earlier ones' room before they are taken.
  bytes_ -= taken_bytes;
  return tables;
}

Shards::Shard& Shards::LockAnother() {
  for (size_t tries = 1;; ++tries) {
    Shard& shard = shards_[++home_shard & mask_];
    if (shard.try_lock()) return shard;
    if (tries % shards_.size() == 0) Pause();
  }
}

Shards::Outcome Shards::InsertAndUnlock(Shard& shard, std::string_view key, int64_t delta) {
  std::unique_lock lock(shard, std::adopt_lock);
  if (key.size() > RequestBudget::kMaxKeyBytes) return Outcome::kKeyTooLong;
  const KeyProbe probe(key);
  const size_t reserved = shard.table.BytesToInsert(key);
  if (reserved > 0 && !Reserve(reserved)) {
    lock.unlock();
    return AddWhereKnown(probe, delta);
  }
  const size_t held = shard.table.bytes() + reserved;
  shard.table.Insert(probe, delta);
  if (reserved == 0) return Outcome::kAdded;
  const size_t in_use = bytes_ -= held - shard.table.bytes();
  // Early, since a table that doubles needs three times its size for a moment.
  return in_use > max_bytes_ / 4 ? Outcome::kAddedAndFilling : Outcome::kAdded;
}

Shards::Outcome Shards::AddWhereKnown(const KeyProbe& probe, int64_t delta) {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard);
    if (int64_t* sum = shard.table.Find(probe)) return AddTo(*sum, delta);
  }
  return Outcome::kFull;
}

bool Shards::Reserve(size_t bytes) {
  size_t before = bytes_;
  do {
    if (before + bytes > max_bytes_) return false;
  } while (!bytes_.compare_exchange_weak(before, before + bytes));
  return true;
}

}  // namespace hitd::buffered
