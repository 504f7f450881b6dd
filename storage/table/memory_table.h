#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "storage/key.h"
#include "storage/table/arena.h"
#include "storage/table/entry.h"
#include "storage/table/index.h"
#include "storage/value.h"

namespace hitd {

// Keys and values in memory: the daemon's cache, and the changes that a fold collects. An entry
// stays where it is until Assign() gives it its first attributes, or Sweep() passes it.
class MemoryTable {
 public:
  explicit MemoryTable(size_t chunk_bytes = Arena::kMaxChunkBytes) : arena_(chunk_bytes) {}
  MemoryTable(const MemoryTable&) = delete;
  MemoryTable& operator=(const MemoryTable&) = delete;
  ~MemoryTable();

  size_t size() const;
  size_t memory_bytes() const;
  size_t entry_bytes() const { return arena_.entry_bytes(); }
  // The entries and the values that they point to, without the index and the unused room.
  size_t content_bytes() const { return arena_.entry_bytes() + block_bytes_; }
  // The part of entry_bytes() that holds no value.
  size_t garbage_bytes() const { return garbage_bytes_; }

  // Brings these keys toward the processor together, so that their cache misses overlap.
  void Prefetch(std::span<const Key> keys) const {
    for (const Key& key : keys) indexes_[key.space].PrefetchBucket(key.hash);
    for (const Key& key : keys) indexes_[key.space].PrefetchEntry(arena_, key);
    if (block_bytes_ > 0) PrefetchBlocks(keys);
  }

  Entry* Find(const Key& key) const {
    const EntryRef* slot = FindSlot(key);
    return slot == nullptr ? nullptr : arena_.At(*slot);
  }

  // `entry` is what Find(key) gives. `value` may borrow from it.
  Entry& Assign(const Key& key, Entry* entry, const Value& value) {
    if (entry != nullptr && entry->is_plain_counter() && value.kind == Kind::kCounter &&
        value.attributes.empty()) [[likely]] {
      entry->total = value.total;
      return *entry;
    }
    return Reshape(key, entry, value);
  }

  // `entry` has a block. It keeps a part of it, adds the bytes of `tail` and takes its attributes,
  // in time that on average follows the new bytes alone.
  Entry& Splice(const Key& key, Entry& entry, const Kept& kept, const Value& tail);

  // Forgets every key of the space at once. Their memory is freed as Sweep() passes them.
  void Clear(Space space);
  bool was_cleared(Space space) const { return (cleared_spaces_ >> space & 1) != 0; }
  bool has_cleared_entries() const { return cleared_entries_ > 0; }

  // Passes up to `limit` of the oldest entries: those that `keep` accepts become the youngest,
  // and the rest leave the table. Returns the bytes of the entries that it passed.
  size_t Sweep(size_t limit, absl::FunctionRef<bool(Entry&)> keep);

  // Advances any index that is resizing. Returns whether more remains.
  bool ContinueResize(size_t bucket_count);

  template <typename Visit>
  void ForEach(Visit visit) const {
    arena_.ForEach([&](Entry& entry) {
      if (!entry.replaced &&
          (!was_cleared(entry.space) || Find({entry.space, entry.name()}) == &entry)) {
        visit(entry);
      }
    });
  }

 private:
  EntryRef* FindSlot(const Key& key) const {
    return indexes_[key.space].Find(
        key.hash, [&](EntryRef ref) { return SameBytes(arena_.At(ref)->name(), key.name); });
  }
  void PrefetchBlocks(std::span<const Key> keys) const;
  Entry& Reshape(const Key& key, Entry* entry, const Value& value);
  EntryRef PushAbsent(const Key& key, bool with_attributes);
  Block* MakeBlock(std::string_view bytes, size_t capacity);
  void FreeBlock(Block* block);
  void MakeAbsent(Entry& entry);

  Arena arena_;
  std::array<Index, kSpaceCount> indexes_;
  size_t block_bytes_ = 0;
  size_t garbage_bytes_ = 0;
  size_t cleared_entries_ = 0;
  uint32_t cleared_spaces_ = 0;
  std::vector<EntryRef> swept_;
};

}  // namespace hitd
