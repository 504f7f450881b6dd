#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hitd/client.h"
#include "hitd/request_budget.h"

namespace hitd {

// Sums hits by key, for as many distinct keys as one request holds.
class Tally {
 public:
  Tally() { key_bytes_.reserve(RequestBudget::kMaxBytes); }
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  // Returns false, counting nothing, if the key is new and the request is full.
  [[nodiscard]] bool Count(std::string_view key);

  // Valid until the next change.
  std::span<const Client::Increment> increments() const { return increments_; }

  void Clear();

 private:
  RequestBudget budget_;
  std::string key_bytes_;  // The keys below point in here. The budget keeps it from reallocating.
  std::vector<Client::Increment> increments_;
  absl::flat_hash_map<std::string_view, size_t> positions_;
};

}  // namespace hitd
