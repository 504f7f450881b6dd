#include "storage/live/evictor.h"

#include <algorithm>

namespace hitd {
namespace {

constexpr size_t kSliceEntries = 512;
constexpr size_t kLargeValueBytes = size_t{16} << 10;
// So that the sweep keeps ahead of the inserts, however long a turn was.
constexpr size_t kAddedBytesPerSweptEntry = 8;

}  // namespace

bool Evictor::RunSlice(uint64_t horizon_sequence) {
  MemoryTable& table = keyspace_.table();
  const size_t added_bytes = table.entry_bytes() - std::min(entry_bytes_, table.entry_bytes());
  entry_bytes_ = table.entry_bytes();
  if (horizon_sequence != horizon_sequence_) {
    horizon_sequence_ = horizon_sequence;
    barren_bytes_ = 0;
    if (table.garbage_bytes() > entry_bytes_ / 4 || table.has_cleared_entries()) {
      cleaning_bytes_ = entry_bytes_;
    }
  }
  barren_bytes_ -= std::min(barren_bytes_, added_bytes * Entry::kMaxHeat);

  // Once every entry has gone cold and none could leave, only a fold helps.
  const bool evicting =
      barren_bytes_ < entry_bytes_ * Entry::kMaxHeat && table.memory_bytes() > budget_bytes_;
  if (!evicting && cleaning_bytes_ == 0) return false;

  const size_t passed_bytes = table.Sweep(kSliceEntries + added_bytes / kAddedBytesPerSweptEntry,
                                          [&](Entry& entry) { return Keep(entry, evicting); });
  barren_bytes_ =
      table.entry_bytes() < entry_bytes_ || !evicting ? 0 : barren_bytes_ + passed_bytes;
  cleaning_bytes_ =
      passed_bytes == 0 ? 0 : cleaning_bytes_ - std::min(cleaning_bytes_, passed_bytes);
  entry_bytes_ = table.entry_bytes();
  return true;
}

bool Evictor::Keep(Entry& entry, bool evicting) {
  // Large values free their memory one by one, and a few of them may be enough.
  if (entry.bytes().size() >= kLargeValueBytes &&
      keyspace_.table().memory_bytes() <= budget_bytes_) {
    return true;
  }
  if (evicting && entry.heat > 1) {
    --entry.heat;
    return true;
  }
  if (keyspace_.ChangedAt(entry) > horizon_sequence_) return true;
  if (entry.kind == Kind::kAbsent) return false;
  if (!evicting) return true;
  keyspace_.NoteEviction(entry.space);
  ++eviction_count_;
  return false;
}

}  // namespace hitd
