#include "storage/live/keyspace.h"

#include <bit>

namespace hitd {

Keyspace::Keyspace(std::unique_ptr<MemoryTable> table, const Censuses& censuses, GroupCommit& log,
                   uint64_t values_quota_bytes)
    : table_(std::move(table)),
      log_(log),
      censuses_(censuses),
      values_quota_bytes_(values_quota_bytes),
      dirtied_bytes_(table_->content_bytes()) {
  for (Space space = 0; space < kSpaceCount; ++space) {
    if (table_->was_cleared(space)) NoteFlushed(space, log.last_sequence());
    if (censuses[space].expiring_keys > 0) NoteExpiry(0);
  }
  // A replayed flush passes for one of the last frame, and loads from before that are ignored. So
  // what followed the flush has to stay in memory until that frame is folded too.
  if (complete_spaces_ == 0) return;
  table_->ForEach([&](Entry& entry) {
    if (HoldsAll(entry.space)) entry.frame = static_cast<uint32_t>(log.last_sequence());
  });
}

template <typename Alter>
void Keyspace::Account(const Slot& slot, Alter change) {
  const uint64_t changed_at = ChangedAt(slot);
  Census& census = censuses_[slot.key.space];
  const Census before = census;
  if (slot.entry != nullptr) census.Count(slot.entry->value(), -1);
  const size_t content_bytes = table_->content_bytes();
  Entry& entry = change();
  const Value value = entry.value();
  census.Count(value, 1);
  if (census != before) recounted_spaces_ |= 1U << slot.key.space;
  if (value.attributes.expires_at_ms != 0) NoteExpiry(value.attributes.expires_at_ms);
  dirtied_bytes_ +=
      changed_at <= cut_sequence_
          ? value.bytes.size()
          : table_->content_bytes() - std::min(content_bytes, table_->content_bytes());
  Stamp(entry, changed_at);
}

void Keyspace::Change(const Slot& slot, const Value& value) {
  Account(slot, [&]() -> Entry& { return table_->Assign(slot.key, slot.entry, value); });
}

void Keyspace::Write(const Slot& slot, const Value& value) {
  log_.frame().AddSet(slot.key, value);
  watches_.Touch(slot.key);
  Change(slot, value);
}

void Keyspace::WriteWithHistory(const Slot& slot, const Value& value, std::string_view history) {
  log_.frame().AddHistory(slot.key, value, history);
  watches_.Touch(slot.key);
  Change(slot, value);
}

void Keyspace::WriteIncrement(const Slot& slot, const Value& value, int64_t delta) {
  LogIncrement(slot.key, value, delta, ChangedAt(slot));
  watches_.Touch(slot.key);
  Change(slot, value);
}

void Keyspace::Splice(const Slot& slot, const Kept& kept, const Value& tail) {
  // A splice makes the fold read the old value, which is not worth it for a short one.
  const bool logs_whole = kept.size_bytes <= kMaxRewrittenBytes;
  if (!logs_whole) log_.frame().AddSplice(slot.key, slot.value.bytes, kept, tail);
  watches_.Touch(slot.key);
  Account(slot, [&]() -> Entry& {
    Entry& entry = table_->Splice(slot.key, *slot.entry, kept, tail);
    if (logs_whole) log_.frame().AddSet(slot.key, entry.value());
    return entry;
  });
}

void Keyspace::Flush(Space database) {
  DependOnEverything();
  // Deleted counters may have left history.
  if (censuses_[database].keys == 0 && database != kHistoryDatabase) return;
  log_.frame().AddFlush(database);
  table_->Clear(database);
  watches_.TouchAll(database);
  censuses_[database] = {};
  recounted_spaces_ |= 1U << database;
  NoteFlushed(database, log_.open_sequence());
}

void Keyspace::NoteFlushed(Space space, uint64_t sequence) {
  flushed_at_[space] = sequence;
  evicted_spaces_ &= ~(1U << space);
  complete_spaces_ |= 1U << space;
}

uint64_t Keyspace::value_bytes() const {
  uint64_t bytes = 0;
  for (Space database = 0; database < kDatabaseCount; ++database)
    bytes += censuses_[database].value_bytes;
  return bytes;
}

bool Keyspace::HasRoomFor(uint64_t more_bytes) {
  if (more_bytes == 0 || value_bytes() + more_bytes <= values_quota_bytes_) return true;
  DependOnEverything();
  quota_refused_ = true;
  return false;
}

// To readers the key has been gone since it expired. Watchers are told all the same, because the
// clock may yet be set back to before that.
bool Keyspace::DeleteIfExpired(const Key& key, int64_t time_ms) {
  Entry* entry = table_->Find(key);
  const Value value = entry == nullptr ? Value{} : entry->value();
  if (!value.IsExpiredAt(time_ms)) {
    if (value.attributes.expires_at_ms != 0) NoteExpiry(value.attributes.expires_at_ms);
    return false;
  }
  const uint64_t dependency = dependency_;
  log_.frame().AddSet(key, {});
  watches_.TouchExpired(key);
  Change({key, entry, {}}, {});
  dependency_ = dependency;
  return true;
}

void Keyspace::AddLoaded(const Key& key, const Value& value, uint64_t folded_sequence) {
  if (folded_sequence < flushed_at_[key.space] || table_->Find(key) != nullptr) return;
  table_->Assign(key, nullptr, value).frame = static_cast<uint32_t>(folded_sequence);
}

void Keyspace::NoteEviction(Space space) {
  evicted_spaces_ |= 1U << space;
  complete_spaces_ &= ~evicted_spaces_;
}

void Keyspace::Cut() {
  cut_sequence_ = log_.last_sequence();
  dirtied_bytes_ = 0;
}

void Keyspace::LogCensuses() {
  for (; recounted_spaces_ != 0; recounted_spaces_ &= recounted_spaces_ - 1) {
    const auto space = static_cast<Space>(std::countr_zero(recounted_spaces_));
    log_.frame().AddCensus(space, censuses_[space]);
  }
}

}  // namespace hitd
