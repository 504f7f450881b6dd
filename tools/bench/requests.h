#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/workload.h"

namespace hitd::bench {

// Fails if the keys are too short for their prefix and number. The rest of this file requires it.
absl::Status CheckKeysFit(const KeySpace& keys);

std::string KeyName(const KeySpace& keys, uint32_t number);

// One round of requests. They are laid out once; a round changes only digits, and SET's values.
class RequestBuffer {
 public:
  explicit RequestBuffer(const Workload& workload);

  // One request for each of at most `pipeline` key numbers. Valid until the next call.
  std::string_view Fill(std::span<const uint32_t> keys);

 private:
  void RefreshValues(size_t requests);

  std::string bytes_;
  size_t request_size_bytes_;
  size_t digits_;
  std::vector<size_t> key_ends_;  // Within one request.
  // SET's values are cut from this, since a store that compresses would gain from equal ones.
  std::string noise_;
  size_t noise_used_bytes_ = 0;
};

}  // namespace hitd::bench
