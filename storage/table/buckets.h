#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "storage/table/arena.h"
#include "storage/table/pages.h"

namespace hitd {

// One cache line of the index. A tag is one byte of the hash, or 0 for a free slot.
struct alignas(64) IndexBucket {
  static constexpr int kSlots = 12;
  static constexpr uint32_t kAllSlots = (1U << kSlots) - 1;

  static uint8_t TagOf(uint64_t hash) {
    const auto tag = static_cast<uint8_t>(hash >> 56);
    return tag == 0 ? 1 : tag;
  }

  // One bit for each slot that has this tag.
  uint32_t Match(uint8_t tag) const {
#ifdef __SSE2__
    const __m128i all = _mm_load_si128(reinterpret_cast<const __m128i*>(this));
    const __m128i equal = _mm_cmpeq_epi8(all, _mm_set1_epi8(static_cast<char>(tag)));
    return static_cast<uint32_t>(_mm_movemask_epi8(equal)) & kAllSlots;
#else
    uint32_t slots = 0;
    for (int i = 0; i < kSlots; ++i) slots |= static_cast<uint32_t>(tags[i] == tag) << i;
    return slots;
#endif
  }

  std::array<uint8_t, kSlots> tags;
  uint32_t passed_over;  // How many entries found this bucket full and live further on.
  std::array<EntryRef, kSlots> refs;
};
static_assert(sizeof(IndexBucket) == 64);

// A hash table of a fixed size, from a hash to the entries that may have it.
class Buckets {
 public:
  Buckets() = default;
  // `count` is a power of two.
  explicit Buckets(size_t count) : pages_(count * sizeof(IndexBucket)) {}

  size_t count() const { return pages_.size_bytes() / sizeof(IndexBucket); }
  size_t memory_bytes() const { return pages_.size_bytes(); }
  IndexBucket& At(size_t position) const {
    return reinterpret_cast<IndexBucket*>(pages_.data())[position & (count() - 1)];
  }

  // The slot for which `accept(ref)` holds, or null.
  template <typename Accept>
  EntryRef* Find(uint64_t hash, Accept accept) const {
    const uint8_t tag = IndexBucket::TagOf(hash);
    for (size_t step = 0; step < count(); ++step) {
      IndexBucket& bucket = At(hash + step);
      for (uint32_t slots = bucket.Match(tag); slots != 0; slots &= slots - 1) {
        EntryRef& ref = bucket.refs[std::countr_zero(slots)];
        if (accept(ref)) [[likely]] {
          return &ref;
        }
      }
      if (bucket.passed_over == 0) break;
    }
    return nullptr;
  }

  // Needs a free slot somewhere.
  void Insert(uint64_t hash, EntryRef ref) const {
    for (size_t position = hash;; ++position) {
      IndexBucket& bucket = At(position);
      if (const uint32_t free_slots = bucket.Match(0); free_slots != 0) {
        const int slot = std::countr_zero(free_slots);
        bucket.tags[slot] = IndexBucket::TagOf(hash);
        bucket.refs[slot] = ref;
        return;
      }
      ++bucket.passed_over;
    }
  }

  bool Erase(uint64_t hash, EntryRef ref) const {
    const EntryRef* found = Find(hash, [ref](EntryRef other) { return other == ref; });
    if (found == nullptr) return false;
    IndexBucket& holder =
        At((reinterpret_cast<const char*>(found) - pages_.data()) / sizeof(IndexBucket));
    holder.tags[found - holder.refs.data()] = 0;
    for (size_t position = hash; &At(position) != &holder; ++position) --At(position).passed_over;
    return true;
  }

 private:
  Pages pages_;
};

}  // namespace hitd
