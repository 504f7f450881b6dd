#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "storage/table/entry.h"
#include "storage/table/pages.h"

namespace hitd {

// Half the size of a pointer, which is what keeps the index small.
using EntryRef = uint32_t;

// A queue of entries in chunks: new ones join at the young end, and only the oldest can leave.
// So names of any length pack without gaps, and memory is freed in whole chunks.
class Arena {
 public:
  static constexpr int kOffsetBits = 18;
  static constexpr size_t kMaxChunkBytes = Entry::kAlignment << kOffsetBits;
  static constexpr size_t kMaxChunks = size_t{1} << (32 - kOffsetBits);
  static_assert(kMaxChunkBytes == kHugePageBytes);

  // Every entry must fit in `chunk_bytes`.
  explicit Arena(size_t chunk_bytes) : chunk_bytes_(chunk_bytes) {}

  size_t memory_bytes() const { return order_.size() * chunk_bytes_; }
  size_t entry_bytes() const { return entry_bytes_; }

  Entry* At(EntryRef ref) const {
    return reinterpret_cast<Entry*>(chunks_[ref >> kOffsetBits].pages.data() + OffsetOf(ref));
  }

  EntryRef Push(size_t size_bytes) {
    if (order_.empty() || chunks_[order_.back()].end + size_bytes > chunk_bytes_) [[unlikely]] {
      AddChunk();
    }
    Chunk& chunk = chunks_[order_.back()];
    chunk.end += size_bytes;
    entry_bytes_ += size_bytes;
    return MakeRef(order_.back(), chunk.end - size_bytes);
  }

  // Replaces `refs` with up to `limit` of the oldest entries, oldest first.
  void PeekOldest(size_t limit, std::vector<EntryRef>& refs) const;
  void PopOldest();

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const uint32_t id : order_) {
      for (size_t offset = chunks_[id].begin; offset < chunks_[id].end;) {
        Entry& entry = *At(MakeRef(id, offset));
        offset += entry.size_bytes();
        visit(entry);
      }
    }
  }

 private:
  struct Chunk {
    Pages pages;
    size_t begin = 0;
    size_t end = 0;
  };

  static EntryRef MakeRef(uint32_t id, size_t offset) {
    return id << kOffsetBits | static_cast<uint32_t>(offset / Entry::kAlignment);
  }
  static size_t OffsetOf(EntryRef ref) {
    return (ref & ((1U << kOffsetBits) - 1)) * Entry::kAlignment;
  }
  void AddChunk();

  size_t chunk_bytes_;
  size_t entry_bytes_ = 0;
  std::vector<Chunk> chunks_;   // By id.
  std::deque<uint32_t> order_;  // The ids in use, oldest first.
  std::vector<uint32_t> free_ids_;
  Pages spare_;  // Under steady eviction, the chunk just freed is the next one needed.
};

}  // namespace hitd
