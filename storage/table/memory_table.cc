#include "storage/table/memory_table.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <new>

namespace hitd {
namespace {

// Its size field and the allocator's own bookkeeping.
constexpr size_t kBlockOverheadBytes = 24;

}  // namespace

MemoryTable::~MemoryTable() {
  if (block_bytes_ > 0) ForEach([this](Entry& entry) { MakeAbsent(entry); });
}

size_t MemoryTable::size() const {
  size_t size = 0;
  for (const Index& index : indexes_) size += index.size();
  return size;
}

size_t MemoryTable::memory_bytes() const {
  size_t bytes = arena_.memory_bytes() + block_bytes_;
  for (const Index& index : indexes_) bytes += index.memory_bytes();
  return bytes;
}

Entry& MemoryTable::Reshape(const Key& key, Entry* entry, const Value& value) {
  // First, because `value` may borrow the block that is about to be freed.
  char* block = value.kind > Kind::kCounter ? MakeBlock(value.bytes) : nullptr;
  const bool with_attributes = !value.attributes.empty();
  if (entry == nullptr) {
    const EntryRef ref = PushAbsent(key, with_attributes);
    indexes_[key.space].Insert(arena_, key.hash, ref);
    entry = arena_.At(ref);
  } else {
    MakeAbsent(*entry);
    if (with_attributes && !entry->has_attributes) {
      entry->replaced = true;
      const EntryRef ref = PushAbsent(key, true);
      *FindSlot(key) = ref;
      entry = arena_.At(ref);
    }
  }

  if (value.exists()) garbage_bytes_ -= entry->size_bytes();
  entry->kind = value.kind;
  entry->total = value.total;
  if (block != nullptr) entry->block = block;
  if (entry->has_attributes) {
    PutFixed(entry->start() + Entry::SizeFor(entry->name_size, false), value.attributes);
  }
  return *entry;
}

EntryRef MemoryTable::PushAbsent(const Key& key, bool with_attributes) {
  assert(key.name.size() <= kMaxNameBytes);
  const size_t size_bytes = Entry::SizeFor(key.name.size(), with_attributes);
  const EntryRef ref = arena_.Push(size_bytes);
  auto* entry = new (arena_.At(ref)) Entry{};
  entry->name_size = static_cast<uint16_t>(key.name.size());
  entry->space = key.space;
  entry->has_attributes = with_attributes;
  PutBytes(entry->start() + sizeof(Entry), key.name);
  garbage_bytes_ += size_bytes;
  return ref;
}

char* MemoryTable::MakeBlock(std::string_view bytes) {
  char* block = new char[sizeof(uint32_t) + bytes.size()];
  PutBytes(PutFixed(block, static_cast<uint32_t>(bytes.size())), bytes);
  block_bytes_ += bytes.size() + kBlockOverheadBytes;
  return block;
}

void MemoryTable::MakeAbsent(Entry& entry) {
  if (entry.kind == Kind::kAbsent) return;
  if (entry.has_block()) {
    block_bytes_ -= entry.bytes().size() + kBlockOverheadBytes;
    delete[] entry.block;
  }
  entry.kind = Kind::kAbsent;
  garbage_bytes_ += entry.size_bytes();
}

size_t MemoryTable::Sweep(size_t limit, absl::FunctionRef<bool(Entry&)> keep) {
  constexpr size_t kRun = 64;
  std::array<uint64_t, kRun> hashes{};
  size_t passed_bytes = 0;
  for (; limit > 0 && arena_.entry_bytes() > 0; limit -= swept_.size()) {
    arena_.PeekOldest(std::min(limit, kRun), swept_);
    for (size_t i = 0; i < swept_.size(); ++i) {
      const Entry& entry = *arena_.At(swept_[i]);
      hashes[i] = HashName(entry.name());
      indexes_[entry.space].PrefetchBucket(hashes[i]);
    }
    for (size_t i = 0; i < swept_.size(); ++i) {
      const EntryRef ref = swept_[i];
      Entry& entry = *arena_.At(ref);
      Index& index = indexes_[entry.space];
      const size_t size_bytes = entry.size_bytes();
      if (!entry.replaced && keep(entry)) {
        const EntryRef moved = arena_.Push(size_bytes);
        std::memcpy(arena_.At(moved)->start(), entry.start(), size_bytes);
        *index.Find(hashes[i], [ref](EntryRef other) { return other == ref; }) = moved;
      } else {
        if (!entry.replaced) index.Erase(hashes[i], ref);
        MakeAbsent(entry);
        garbage_bytes_ -= size_bytes;
      }
      arena_.PopOldest();
      passed_bytes += size_bytes;
    }
  }
  return passed_bytes;
}

bool MemoryTable::Grow(size_t bucket_count) {
  const auto index = std::ranges::find_if(indexes_, &Index::growing);
  if (index == indexes_.end()) return false;
  index->Grow(arena_, bucket_count);
  return true;
}

}  // namespace hitd
