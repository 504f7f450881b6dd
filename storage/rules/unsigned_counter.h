#pragma once

// memcached's arithmetic: unsigned, wrapping at 2^64 on the way up and stopping at 0 on the way
// down. It never creates a key.

#include <cstdint>

#include "storage/live/keyspace.h"

namespace hitd {

struct UnsignedResult {
  enum class Outcome { kChanged, kAbsent, kNotANumber };

  Outcome outcome;
  uint64_t total = 0;
};

enum class Direction { kUp, kDown };
UnsignedResult StepUnsigned(Keyspace& keyspace, const Key& key, Direction direction,
                            uint64_t amount);

}  // namespace hitd
