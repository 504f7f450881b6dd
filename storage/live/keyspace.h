#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "storage/key.h"
#include "storage/live/watches.h"
#include "storage/log/group_commit.h"
#include "storage/table/memory_table.h"
#include "storage/value.h"

namespace hitd {

// What the rules read and write: the memory table, with every change copied to the log's open
// frame. Whatever is written between two calls of Store::EndTurn() is atomic. Only the store's
// thread may call.
class Keyspace {
 public:
  static constexpr int64_t kNoExpiry = INT64_MAX;
  // How much of a key's old value a rule may log again.
  static constexpr size_t kMaxRewrittenBytes = 64;
  // What a rule may log for a key, beside its name and the bytes that the caller gave.
  static constexpr size_t kMaxLoggedBytesPerKey = kMaxRecordOverheadBytes + kMaxRewrittenBytes + 32;

  // A key and its value as they were read. It is good until the key is written or the turn ends.
  struct Slot {
    const Key& key;
    Entry* entry;
    Value value;  // Absent if it has expired.
  };

  // `table` holds the changes that are not folded, and `censuses` counts them in.
  Keyspace(std::unique_ptr<MemoryTable> table, const Censuses& censuses, GroupCommit& log,
           uint64_t values_quota_bytes);

  // The instant that commands see.
  int64_t now_ms() const { return now_ms_; }
  void set_now_ms(int64_t now_ms) { now_ms_ = now_ms; }

  void Prefetch(std::span<const Key> keys) const { table_->Prefetch(keys); }

  // For a walk over many keys that is at `index`.
  void PrefetchRun(std::span<const Key> keys, size_t index) const {
    constexpr size_t kRun = 64;
    if (index % kRun == 0) Prefetch(keys.subspan(index, std::min(kRun, keys.size() - index)));
  }

  // Whether the key can be read without Store::Load().
  bool IsResident(const Key& key) const {
    return HoldsAll(key.space) || table_->Find(key) != nullptr;
  }
  bool HoldsEveryKey() const { return complete_spaces_ == kAllSpaces; }

  // The key must be resident.
  Slot Read(const Key& key) {
    Entry* entry = Use(key);
    if (entry == nullptr) return {key, nullptr, {}};
    if (entry->has_attributes && entry->value().IsExpiredAt(now_ms_)) return {key, entry, {}};
    return {key, entry, entry->value()};
  }

  // These five need Store::AdmitWrite(). An absent value deletes the key.
  void Write(const Slot& slot, const Value& value);
  void WriteIncrement(const Slot& slot, const Value& value, int64_t delta);
  // Also replaces the key's history, with what PutHistory() has made.
  void WriteWithHistory(const Slot& slot, const Value& value, std::string_view history);
  // The slot has bytes, of the same kind as `tail`. Only the new ones are logged.
  void Splice(const Slot& slot, const Kept& kept, const Value& tail);
  void Flush(Space database);

  // Read() and WriteIncrement() for a counter that exists and has no attributes, which is nearly
  // every call. They take half the time, because no Value is built. Null for any other key.
  Entry* ReadPlainCounter(const Key& key) {
    Entry* entry = Use(key);
    return entry != nullptr && entry->is_plain_counter() ? entry : nullptr;
  }
  [[gnu::flatten]] void WritePlainIncrement(const Key& key, Entry& counter, int64_t total,
                                            int64_t delta) {
    const uint64_t changed_at = ChangedAt(counter);
    LogIncrement(key, Value::Counter(total), delta, changed_at);
    counter.total = total;
    watches_.Touch(key);
    Stamp(counter, changed_at);
  }

  const Census& ReadCensus(Space database) {
    DependOnEverything();
    return censuses_[database];
  }

  // Whether the values that are not counters may grow by that much.
  bool HasRoomFor(uint64_t more_bytes);
  // Whether it has said no since the last call.
  bool TakeQuotaRefusal() { return std::exchange(quota_refused_, false); }
  uint64_t value_bytes() const;
  uint64_t values_quota_bytes() const { return values_quota_bytes_; }

  // Never the same twice: each start writes to a new segment.
  uint64_t NewVersion() {
    return log_.end().segment << 36 | (++version_count_ & ((1ULL << 36) - 1));
  }

  Watches& watches() { return watches_; }
  // The reply will depend on every change so far.
  void DependOnEverything() { dependency_ = log_.open_sequence(); }

  // The last frame that anything read or written since the previous call comes from. A reply must
  // wait until the store has acknowledged that frame.
  uint64_t TakeDependency() {
    return std::min(std::exchange(dependency_, 0), log_.last_sequence());
  }

  uint64_t increment_count() const { return increment_count_; }

  // The rest is for the store's other parts.

  MemoryTable& table() { return *table_; }
  const MemoryTable& table() const { return *table_; }

  // An entry keeps 32 bits of the sequence. One that is older than those can tell passes for
  // newer than it is, which only ever delays a reply or an eviction.
  uint64_t ChangedAt(const Entry& entry) const {
    const uint64_t open = log_.open_sequence();
    return open - static_cast<uint32_t>(open - entry.frame);
  }

  // Takes in what the totals held once `folded_sequence` was folded. A resident entry is newer.
  void AddLoaded(const Key& key, const Value& value, uint64_t folded_sequence);
  void NoteEviction(Space space);
  // Every row of the totals has gone through AddLoaded().
  void NoteAllLoaded() { complete_spaces_ = kAllSpaces & ~evicted_spaces_; }

  const Censuses& censuses() const { return censuses_; }
  // Returns whether the resident key had expired by then. Needs Store::AdmitWrite().
  bool DeleteIfExpired(const Key& key, int64_t time_ms);
  // No expiry that was written or noted since the last ForgetExpiries() comes sooner.
  int64_t earliest_expiry_ms() const { return earliest_expiry_ms_; }
  void NoteExpiry(int64_t time_ms) { earliest_expiry_ms_ = std::min(earliest_expiry_ms_, time_ms); }
  void ForgetExpiries() { earliest_expiry_ms_ = kNoExpiry; }

  // The memory of the entries that have changed since the last Cut().
  size_t dirtied_bytes() const { return dirtied_bytes_; }
  void Cut();

  // Adds the censuses that have changed to the open frame.
  void LogCensuses();

 private:
  static constexpr uint32_t kAllSpaces = (1U << kSpaceCount) - 1;

  bool HoldsAll(Space space) const { return (complete_spaces_ >> space & 1) != 0; }

  Entry* Use(const Key& key) {
    Entry* entry = table_->Find(key);
    assert(entry != nullptr || HoldsAll(key.space));
    if (entry == nullptr) {
      dependency_ = std::max(dependency_, flushed_at_[key.space]);
      return nullptr;
    }
    if (entry->heat < Entry::kMaxHeat) ++entry->heat;
    dependency_ = std::max(dependency_, ChangedAt(*entry));
    return entry;
  }

  void LogIncrement(const Key& key, const Value& value, int64_t delta, uint64_t changed_at) {
    log_.frame().AddIncrement(key, value, delta, changed_at == log_.open_sequence());
    ++increment_count_;
  }

  void Stamp(Entry& entry, uint64_t changed_at) {
    dirtied_bytes_ += changed_at <= cut_sequence_ ? entry.size_bytes() : 0;
    dependency_ = log_.open_sequence();
    entry.frame = static_cast<uint32_t>(dependency_);
  }

  uint64_t ChangedAt(const Slot& slot) const {
    return slot.entry == nullptr ? 0 : ChangedAt(*slot.entry);
  }
  void Change(const Slot& slot, const Value& value);
  // `change` alters the table, and returns the key's entry.
  template <typename Alter>
  void Account(const Slot& slot, Alter change);
  void NoteFlushed(Space space, uint64_t sequence);

  std::unique_ptr<MemoryTable> table_;
  GroupCommit& log_;
  int64_t now_ms_ = 0;
  uint64_t dependency_ = 0;
  uint64_t increment_count_ = 0;

  Censuses censuses_;
  uint32_t recounted_spaces_ = 0;
  uint64_t values_quota_bytes_;
  bool quota_refused_ = false;
  int64_t earliest_expiry_ms_ = kNoExpiry;
  uint64_t version_count_ = 0;
  Watches watches_;
  std::array<uint64_t, kSpaceCount> flushed_at_{};

  uint32_t complete_spaces_ = 0;  // A key of these that is not in the table does not exist.
  uint32_t evicted_spaces_ = 0;

  uint64_t cut_sequence_ = 0;
  size_t dirtied_bytes_;
};

}  // namespace hitd
