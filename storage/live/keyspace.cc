#include "storage/live/keyspace.h"

#include <bit>

namespace hitd {

void Keyspace::Write(const Slot& slot, const Value& value) {
  log_.frame().AddSet(slot.key, value);
  Change(slot, value);
}

void Keyspace::WriteIncrement(const Slot& slot, const Value& value, int64_t delta) {
  LogIncrement(slot.key, value, delta, ChangedAt(slot));
  Change(slot, value);
}

void Keyspace::Change(const Slot& slot, const Value& value) {
  const uint64_t changed_at = ChangedAt(slot);
  Recount(slot, value);
  dirtied_bytes_ += value.bytes.size();
  Stamp(table_->Assign(slot.key, slot.entry, value), changed_at);
}

void Keyspace::AddLoaded(const Key& key, const Value& value, uint64_t folded_sequence) {
  if (table_->Find(key) != nullptr) return;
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

void Keyspace::Recount(const Slot& slot, const Value& value) {
  if (slot.key.space >= kDatabaseCount) return;
  const bool existed = slot.entry != nullptr && slot.entry->kind != Kind::kAbsent;
  const size_t old_bytes = existed ? slot.entry->bytes().size() : 0;
  if (existed == value.exists() && old_bytes == value.bytes.size()) return;
  Census& census = censuses_[slot.key.space];
  census.keys += static_cast<int>(value.exists()) - static_cast<int>(existed);
  census.value_bytes += value.bytes.size() - old_bytes;
  recounted_databases_ |= 1U << slot.key.space;
}

void Keyspace::LogCensuses() {
  for (; recounted_databases_ != 0; recounted_databases_ &= recounted_databases_ - 1) {
    const auto database = static_cast<Space>(std::countr_zero(recounted_databases_));
    log_.frame().AddCensus(database, censuses_[database]);
  }
}

}  // namespace hitd
