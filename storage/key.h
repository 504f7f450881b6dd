#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hitd {

// A set of names: one of the users' databases, or one that hitd keeps for itself.
using Space = uint8_t;
inline constexpr Space kDatabaseCount = 16;
inline constexpr Space kWriterSpace = 16;  // What HIT.ONCE remembers.
inline constexpr Space kNoteSpace = 17;    // What tools keep with the data.
inline constexpr Space kSpaceCount = 18;
// What a key of one of those two is.
inline const char* OwnKeyName(Space space) { return space == kWriterSpace ? "writer" : "note"; }
// The database that has history and a feed of changes.
inline constexpr Space kHistoryDatabase = 0;

inline constexpr size_t kMaxNameBytes = size_t{16} << 10;

// Seeded per process, so that no client can choose names that collide.
uint64_t HashName(std::string_view name);

// Makes a run repeatable. Call it while no table exists.
void SeedNameHash(uint64_t seed);

// Borrows `name`.
struct Key {
  Key() = default;
  Key(Space key_space, std::string_view key_name)
      : name(key_name), hash(HashName(key_name)), space(key_space) {}

  std::string_view name;
  uint64_t hash = 0;
  Space space = 0;
};

}  // namespace hitd
