#include "storage/table/index.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace hitd {
namespace {

// Moving a bucket for each insert ends a resize long before the next one is due. Runs of them
// let the entries' cache misses overlap.
constexpr size_t kBucketsPerRun = 16;

template <typename Visit>
void ForEachRef(const IndexBucket& bucket, Visit visit) {
  for (uint32_t slots = ~bucket.Match(0) & IndexBucket::kAllSlots; slots != 0; slots &= slots - 1) {
    visit(bucket.refs[std::countr_zero(slots)]);
  }
}

}  // namespace

void Index::Insert(const Arena& arena, uint64_t hash, EntryRef ref) {
  if (resizing() && ++inserts_ % kBucketsPerRun == 0) ContinueResize(arena, kBucketsPerRun);
  if (size_ >= current_.count() * kMaxEntriesPerBucket) [[unlikely]] {
    Resize(current_.count() * 2);
  }
  current_.Insert(hash, ref);
  ++size_;
}

void Index::Erase(uint64_t hash, EntryRef ref) {
  [[maybe_unused]] const bool erased = current_.Erase(hash, ref) || previous_.Erase(hash, ref);
  assert(erased);
  --size_;
  ShrinkIfSparse();
}

void Index::Resize(size_t bucket_count) {
  assert(!resizing());
  previous_ = std::exchange(current_, Buckets(bucket_count));
  moved_buckets_ = 0;
}

void Index::ShrinkIfSparse() {
  if (size_ < current_.count() * kMinEntriesPerBucket && current_.count() > kFirstBucketCount &&
      !resizing()) {
    Resize(current_.count() / 2);
  }
}

void Index::ContinueResize(const Arena& arena, size_t bucket_count) {
  constexpr size_t kLookAhead = 4;
  const size_t end = std::min(moved_buckets_ + bucket_count, previous_.count());
  for (; moved_buckets_ < end; ++moved_buckets_) {
    ForEachRef(previous_.At(moved_buckets_ + kLookAhead),
               [&](EntryRef ref) { PrefetchLine(arena.At(ref)); });
    IndexBucket& bucket = previous_.At(moved_buckets_);
    ForEachRef(bucket,
               [&](EntryRef ref) { current_.Insert(HashName(arena.At(ref)->name()), ref); });
    // `passed_over` stays: it still leads to the entries that have not moved yet.
    bucket.tags.fill(0);
  }
  if (moved_buckets_ < previous_.count()) return;
  previous_ = Buckets();
  ShrinkIfSparse();
}

}  // namespace hitd
