#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tools/bench/random.h"
#include "tools/bench/workload.h"
#include "tools/bench/zipf.h"

namespace hitd::bench {

// Chooses the key of each request. A connection's keys depend only on the workload and on the
// connection's number, so a second picker can repeat them and the run needs to record nothing.
class KeyPicker {
 public:
  explicit KeyPicker(const Workload& workload);

  // Puts the connection's next key numbers at the front of `room` and returns that part.
  // It is shorter than `room` only where Distribution::kEachOnce runs out.
  std::span<uint32_t> Pick(uint32_t connection, std::span<uint32_t> room);

 private:
  struct Stream {
    Random random;
    uint64_t next_rank;  // For Distribution::kEachOnce.
  };

  // Maps ranks to keys one to one. If neighbouring ranks were neighbouring keys, a sorted store
  // would find all the hot ones in a few blocks.
  uint32_t Scatter(uint64_t rank) const { return static_cast<uint32_t>(rank * stride_ % count_); }

  Distribution distribution_;
  uint32_t count_;
  uint32_t stride_;
  Zipf zipf_;
  std::vector<Stream> streams_;
};

}  // namespace hitd::bench
