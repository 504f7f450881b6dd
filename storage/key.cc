#include "storage/key.h"

#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace hitd {
namespace {

uint64_t name_seed = []() noexcept {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}();

}  // namespace

uint64_t HashName(std::string_view name) {
  return XXH3_64bits_withSeed(name.data(), name.size(), name_seed);
}

void SeedNameHash(uint64_t seed) { name_seed = seed; }

}  // namespace hitd
