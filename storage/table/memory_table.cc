#include "storage/table/memory_table.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <new>
#include <utility>

namespace hitd {
namespace {

// With the allocator's own bookkeeping.
constexpr size_t kBlockOverheadBytes = sizeof(Block) + 16;

void SetAttributes(Entry& entry, const Attributes& attributes) {
  if (entry.has_attributes)
    PutFixed(entry.start() + Entry::SizeFor(entry.name_size, false), attributes);
}

}  // namespace

MemoryTable::~MemoryTable() {
  if (block_bytes_ > 0) arena_.ForEach([this](Entry& entry) { MakeAbsent(entry); });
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

void MemoryTable::PrefetchBlocks(std::span<const Key> keys) const {
  constexpr size_t kLineBytes = 64;
  for (const Key& key : keys) {
    const Entry* entry = Find(key);
    if (entry == nullptr || !entry->has_block()) continue;
    const char* start = reinterpret_cast<const char*>(entry->block);
    for (size_t line = 0; line < 3; ++line) PrefetchLine(start + line * kLineBytes);
  }
}

Entry& MemoryTable::Reshape(const Key& key, Entry* entry, const Value& value) {
  if (entry != nullptr && entry->has_block() && entry->kind == value.kind &&
      entry->block->capacity == value.bytes.size() && !value.bytes.empty() &&
      (entry->has_attributes || value.attributes.empty())) {
    std::memmove(entry->block->room(), value.bytes.data(), value.bytes.size());
    entry->block->offset = 0;
    entry->block->size = value.bytes.size();
    SetAttributes(*entry, value.attributes);
    return *entry;
  }
  // First, because `value` may borrow the block that is about to be freed.
  Block* block = value.kind > Kind::kCounter ? MakeBlock(value.bytes, value.bytes.size()) : nullptr;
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
  SetAttributes(*entry, value.attributes);
  return *entry;
}

Entry& MemoryTable::Splice(const Key& key, Entry& entry, const Kept& kept, const Value& tail) {
  if (!entry.has_attributes && !tail.attributes.empty()) {
    const Value with_attributes{entry.kind, 0, entry.bytes(), tail.attributes};
    return Splice(key, Reshape(key, &entry, with_attributes), kept, tail);
  }
  Block* block = entry.block;
  block->offset += kept.offset;
  block->size = kept.size_bytes;
  const size_t size = block->size + tail.bytes.size();
  if (block->offset + size > block->capacity || size < block->capacity / 4) {
    block = MakeBlock(entry.bytes(), size + size / 2);
    FreeBlock(std::exchange(entry.block, block));
  }
  PutBytes(block->room() + block->offset + block->size, tail.bytes);
  block->size = size;
  SetAttributes(entry, tail.attributes);
  return entry;
}

void MemoryTable::Clear(Space space) {
  cleared_spaces_ |= 1U << space;
  cleared_entries_ += indexes_[space].size();
  if (indexes_[space].size() > 0) indexes_[space] = Index();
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

Block* MemoryTable::MakeBlock(std::string_view bytes, size_t capacity) {
  auto* block = new (::operator new(sizeof(Block) + capacity))
      Block{static_cast<uint32_t>(capacity), 0, static_cast<uint32_t>(bytes.size())};
  PutBytes(block->room(), bytes);
  block_bytes_ += capacity + kBlockOverheadBytes;
  return block;
}

void MemoryTable::FreeBlock(Block* block) {
  block_bytes_ -= block->capacity + kBlockOverheadBytes;
  ::operator delete(block);
}

void MemoryTable::MakeAbsent(Entry& entry) {
  if (entry.kind == Kind::kAbsent) return;
  if (entry.has_block()) FreeBlock(entry.block);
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
      EntryRef* slot = entry.replaced ? nullptr : index.FindRef(hashes[i], ref);
      if (slot != nullptr && keep(entry)) {
        *slot = arena_.Push(size_bytes);
        std::memcpy(arena_.At(*slot)->start(), entry.start(), size_bytes);
      } else {
        if (slot != nullptr) index.Erase(hashes[i], ref);
        if (slot == nullptr && !entry.replaced) --cleared_entries_;
        MakeAbsent(entry);
        garbage_bytes_ -= size_bytes;
      }
      arena_.PopOldest();
      passed_bytes += size_bytes;
    }
  }
  return passed_bytes;
}

bool MemoryTable::ContinueResize(size_t bucket_count) {
  const auto index = std::ranges::find_if(indexes_, &Index::resizing);
  if (index == indexes_.end()) return false;
  index->ContinueResize(arena_, bucket_count);
  return true;
}

}  // namespace hitd
