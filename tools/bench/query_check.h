#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "hitd/history.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

// Checks answers that were given while hits arrived. Each must have every hit that was acknowledged
// before it was asked for, and none that was sent after it came. A wrong one is kDataLoss.
class QueryCheck {
 public:
  // With each key's count before the first arrival.
  QueryCheck(KeySpace keys, const std::vector<int64_t>& counts)
      : keys_(std::move(keys)), least_{counts}, most_{counts} {}

  // For the next answer. Neither number ever falls.
  void Advance(uint64_t acknowledged_before, uint64_t sent_after);

  absl::Status Count(uint32_t key, WideCount count) const;

  // These two are over the first `key_count` keys.
  absl::Status Sum(uint32_t key_count, WideCount sum) const;
  absl::Status Top(uint32_t key_count, size_t n, std::span<const RankedKey> top) const;

 private:
  struct Counts {
    void Advance(uint64_t to);

    std::vector<int64_t> of_key;
    uint64_t hits = 0;
  };

  const KeySpace keys_;
  Counts least_;
  Counts most_;
};

}  // namespace hitd::bench
