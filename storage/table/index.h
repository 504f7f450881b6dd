#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "storage/table/arena.h"
#include "storage/table/buckets.h"
#include "storage/table/prefetch.h"

namespace hitd {

// Finds the entries of one space by name. It doubles or halves a few buckets at a time, so that no
// insert pays for the whole table.
class Index {
 public:
  size_t size() const { return size_; }
  size_t memory_bytes() const { return current_.memory_bytes() + previous_.memory_bytes(); }
  bool resizing() const { return previous_.count() > 0; }

  void PrefetchBucket(uint64_t hash) const {
    PrefetchLine(&current_.At(hash));
    if (resizing()) [[unlikely]] {
      PrefetchLine(&previous_.At(hash));
    }
  }

  // Best called a while after PrefetchBucket().
  void PrefetchEntry(const Arena& arena, const Key& key) const {
    const IndexBucket& bucket = current_.At(key.hash);
    if (const uint32_t slots = bucket.Match(IndexBucket::TagOf(key.hash)); slots != 0) {
      const char* entry = arena.At(bucket.refs[std::countr_zero(slots)])->start();
      PrefetchLine(entry);
      PrefetchLine(entry + sizeof(Entry) + key.name.size() - 1);
    } else if (bucket.passed_over != 0) {
      PrefetchLine(&current_.At(key.hash + 1));
    }
  }

  template <typename Accept>
  EntryRef* Find(uint64_t hash, Accept accept) const {
    EntryRef* slot = current_.Find(hash, accept);
    return slot != nullptr || !resizing() ? slot : previous_.Find(hash, accept);
  }

  EntryRef* FindRef(uint64_t hash, EntryRef ref) const {
    return Find(hash, [ref](EntryRef other) { return other == ref; });
  }

  void Insert(const Arena& arena, uint64_t hash, EntryRef ref);
  void Erase(uint64_t hash, EntryRef ref);

  // Moves up to that many buckets out of the previous table.
  void ContinueResize(const Arena& arena, size_t bucket_count);

 private:
  static constexpr size_t kFirstBucketCount = 64;
  static constexpr size_t kMaxEntriesPerBucket = 10;
  static constexpr size_t kMinEntriesPerBucket = 3;

  void Resize(size_t bucket_count);
  void ShrinkIfSparse();

  Buckets current_{kFirstBucketCount};
  Buckets previous_;
  size_t moved_buckets_ = 0;
  size_t inserts_ = 0;
  size_t size_ = 0;
};

}  // namespace hitd
