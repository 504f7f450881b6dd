#pragma once

#include <cstdint>

#include "storage/store.h"
#include "tests/simulation/world.h"

namespace hitd::simulation {

// Tells the model of the keys that one process deletes by itself, and checks that each had expired
// by a time that deserved trust.
class ExpiryWitness {
 public:
  ExpiryWitness(World& world, Store& store)
      : world_(world), store_(store), error_at_start_(world.timeline.wall_error()) {}

  // Call it after each event and before each command, while the tombstones are still in memory.
  void NoteDeletions();

 private:
  int64_t LatestTrustedMs() const;

  World& world_;
  Store& store_;
  Duration error_at_start_;
  uint64_t deleted_count_ = 0;
};

}  // namespace hitd::simulation
