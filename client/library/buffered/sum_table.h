#pragma once

#include <absl/hash/hash.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace hitd::buffered {

// A key, with two words that tell it from any other of its size if it is short, and else from most.
class KeyProbe {
 public:
  static constexpr size_t kShortBytes = 16;

  explicit KeyProbe(std::string_view bytes) : key(bytes) {
    const size_t size = key.size();
    if (size > kShortBytes) {
      head = absl::Hash<std::string_view>()(key);
    } else if (size >= sizeof(uint64_t)) {
      LoadEnds<uint64_t>();
    } else if (size >= sizeof(uint32_t)) {
      LoadEnds<uint32_t>();
    } else if (size >= sizeof(uint16_t)) {
      LoadEnds<uint16_t>();
    } else if (size > 0) {
      LoadEnds<uint8_t>();
    }
  }

  std::string_view key;
  uint64_t head = 0;
  uint64_t tail = 0;

 private:
  template <typename Word>
  void LoadEnds() {
    Word word;
    std::memcpy(&word, key.data(), sizeof word);
    head = word;
    std::memcpy(&word, key.data() + key.size() - sizeof word, sizeof word);
    tail = word;
  }
};

// Sums by key, in order of arrival. Unlike a general map, it finds a short key with no call and few
// branches, allocates nothing per key, and can say beforehand what a new key will cost.
class SumTable {
 public:
  // Null if the key is absent.
  int64_t* Find(const KeyProbe& probe) {
    if (index_.empty()) return nullptr;
    const size_t mask = index_.size() - 1;
    for (size_t at = HashOf(probe.head, probe.tail) & mask; index_[at] != 0; at = (at + 1) & mask) {
      Entry& entry = entries_[index_[at] - 1];
      if (entry.head == probe.head && entry.tail == probe.tail &&
          entry.key_size == probe.key.size() &&
          (entry.key_size <= KeyProbe::kShortBytes || KeyOf(entry) == probe.key)) {
        return &entry.sum;
      }
    }
    return nullptr;
  }

  // What Insert would allocate, while bytes() is still held.
  size_t BytesToInsert(std::string_view key) const;

  // The key must be absent, and bytes() must stay under 4 GiB.
  void Insert(const KeyProbe& probe, int64_t sum);

  size_t size() const { return entries_.size(); }
  size_t bytes() const { return entries_.capacity() * kBytesPerEntry + keys_.capacity(); }

  std::string_view key(size_t number) const { return KeyOf(entries_[number]); }
  int64_t sum(size_t number) const { return entries_[number].sum; }

 private:
  struct Entry {
    uint64_t head;
    uint64_t tail;
    int64_t sum;
    uint32_t key_offset;
    uint32_t key_size;
  };

  // A sparse index, since each collision is a mispredicted branch.
  static constexpr size_t kSlotsPerEntry = 8;
  static constexpr size_t kBytesPerEntry = sizeof(Entry) + kSlotsPerEntry * sizeof(uint32_t);

  static size_t HashOf(uint64_t head, uint64_t tail) { return absl::HashOf(head, tail); }

  std::string_view KeyOf(const Entry& entry) const {
    return {keys_.data() + entry.key_offset, entry.key_size};
  }
  void Link(size_t number);

  std::vector<uint32_t> index_;  // An entry's number plus 1, or 0.
  std::vector<Entry> entries_;
  std::vector<char> keys_;
};

}  // namespace hitd::buffered
