#include "storage/log/record.h"

#include <algorithm>

#include <xxhash.h>

namespace hitd {

uint32_t Fingerprint(std::string_view bytes) {
  constexpr size_t kEndBytes = 32;
  const std::string_view end = bytes.substr(bytes.size() - std::min(bytes.size(), kEndBytes));
  return static_cast<uint32_t>(XXH3_64bits_withSeed(end.data(), end.size(), bytes.size()));
}

}  // namespace hitd
