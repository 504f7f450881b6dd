#pragma once

#include <cstddef>
#include <cstdint>

#include "storage/live/keyspace.h"

namespace hitd {

// Keeps the table within its memory, a slice at a time. It passes the entries from oldest to
// youngest, and gives those that were used more than once another round.
class Evictor {
 public:
  Evictor(Keyspace& keyspace, size_t budget_bytes)
      : keyspace_(keyspace), budget_bytes_(budget_bytes) {}

  // An entry may leave only if its last change is at or before `horizon_sequence`. Returns whether
  // another slice would do some good.
  bool RunSlice(uint64_t horizon_sequence);

  uint64_t eviction_count() const { return eviction_count_; }

 private:
  bool Keep(Entry& entry, bool evicting);

  Keyspace& keyspace_;
  size_t budget_bytes_;
  uint64_t horizon_sequence_ = 0;
  size_t entry_bytes_ = 0;     // At the end of the last slice.
  size_t barren_bytes_ = 0;    // Passed since anything last left.
  size_t cleaning_bytes_ = 0;  // Still to pass in a round that drops only garbage.
  uint64_t eviction_count_ = 0;
};

}  // namespace hitd
