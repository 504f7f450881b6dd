#include "client/library/buffered/sum_table.h"

#include <algorithm>
#include <bit>

namespace hitd::buffered {
namespace {

constexpr size_t kLeastCapacity = 16;

// The capacity to grow to for `more` elements, or 0 if they fit.
template <typename T>
size_t Growth(const std::vector<T>& vector, size_t more) {
  const size_t needed = vector.size() + more;
  return needed <= vector.capacity() ? 0 : std::bit_ceil(std::max(needed, kLeastCapacity));
}

}  // namespace

size_t SumTable::BytesToInsert(std::string_view key) const {
  return Growth(entries_, 1) * kBytesPerEntry + Growth(keys_, key.size());
}

void SumTable::Insert(const KeyProbe& probe, int64_t sum) {
  keys_.reserve(Growth(keys_, probe.key.size()));
  if (const size_t capacity = Growth(entries_, 1); capacity != 0) {
    index_ = std::vector<uint32_t>(capacity * kSlotsPerEntry);
    for (size_t number = 0; number < entries_.size(); ++number) Link(number);
    entries_.reserve(capacity);
  }
  entries_.push_back({probe.head, probe.tail, sum, static_cast<uint32_t>(keys_.size()),
                      static_cast<uint32_t>(probe.key.size())});
  keys_.insert(keys_.end(), probe.key.begin(), probe.key.end());
  Link(entries_.size() - 1);
}

void SumTable::Link(size_t number) {
  const size_t mask = index_.size() - 1;
  size_t at = HashOf(entries_[number].head, entries_[number].tail) & mask;
  while (index_[at] != 0) at = (at + 1) & mask;
  index_[at] = static_cast<uint32_t>(number + 1);
}

}  // namespace hitd::buffered
