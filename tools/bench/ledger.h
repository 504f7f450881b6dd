#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tools/bench/load.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

// The total that each key must have, going by the increments that the server acknowledged.
class Ledger {
 public:
  // Starts with every key at `total`.
  explicit Ledger(KeySpace keys, int64_t total = 0)
      : keys_(std::move(keys)), totals_(keys_.count, total) {}

  // Starts from the totals that the server has now.
  static absl::StatusOr<Ledger> Read(const std::string& socket_path, const KeySpace& keys);

  // Adds a finished run, which must have used this ledger's keys.
  void Add(const Workload& workload, const LoadResult& result);

  void Set(uint32_t key, int64_t total) { totals_[key] = total; }

  // Reads every key back. Fails with kDataLoss if any total differs.
  absl::Status Check(const std::string& socket_path) const;

 private:
  KeySpace keys_;
  std::vector<int64_t> totals_;
};

}  // namespace hitd::bench
