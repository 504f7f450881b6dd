#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "storage/encoding/coding.h"
#include "storage/value.h"

namespace hitd {

// The bytes of a value, on the heap. They follow this header, with room to spare at either end once
// they have been spliced.
struct Block {
  char* room() { return reinterpret_cast<char*>(this + 1); }

  uint32_t capacity;
  uint32_t offset;
  uint32_t size;
};

// One key in memory: these 16 bytes, its name, and its attributes if it ever had any. A counter
// with a 16-byte name fills half a cache line. Only the MemoryTable makes, moves and frees one.
struct Entry {
  static constexpr size_t kAlignment = 8;
  static constexpr uint8_t kMaxHeat = 3;

  static size_t SizeFor(size_t name_bytes, bool with_attributes) {
    const size_t padded = (name_bytes + kAlignment - 1) & ~(kAlignment - 1);
    return sizeof(Entry) + padded + (with_attributes ? sizeof(Attributes) : 0);
  }

  size_t size_bytes() const { return SizeFor(name_size, has_attributes); }
  std::string_view name() const { return {start() + sizeof(Entry), name_size}; }
  bool is_plain_counter() const { return kind == Kind::kCounter && !has_attributes; }
  bool has_block() const { return kind > Kind::kCounter; }

  std::string_view bytes() const {
    if (!has_block()) return {};
    return {block->room() + block->offset, block->size};
  }

  // Valid until the entry next changes.
  Value value() const {
    Value result{.kind = kind, .total = kind == Kind::kCounter ? total : 0, .bytes = bytes()};
    if (has_attributes) {
      result.attributes = GetFixed<Attributes>(start() + SizeFor(name_size, false));
    }
    return result;
  }

  const char* start() const { return reinterpret_cast<const char*>(this); }
  char* start() { return reinterpret_cast<char*>(this); }

  union {
    int64_t total;
    Block* block;
  };
  // The low bits of the sequence number of its last change. Outside the live table, history's
  // Deltas use this and `heat`.
  uint32_t frame;
  uint16_t name_size;
  Space space;
  Kind kind : 3;  // kAbsent is a tombstone, or the memory of a miss.
  bool has_attributes : 1;
  uint8_t heat : 2;   // Raised by each use, lowered by each sweep.
  bool replaced : 1;  // By a larger entry; the index no longer leads here.
};
static_assert(sizeof(Entry) == 16);

}  // namespace hitd
