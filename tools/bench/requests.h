#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tools/bench/workload.h"

namespace hitd::bench {

// Fails if the keys are too short for their prefix and number. The rest of this file requires it.
absl::Status CheckKeysFit(const KeySpace& keys);

std::string KeyName(const KeySpace& keys, uint32_t number);

// One round of requests in the Redis protocol. They are laid out once; a round changes only digits.
class RequestBuffer {
 public:
  explicit RequestBuffer(const Workload& workload);

  // One request for each of at most `pipeline` key numbers. Valid until the next call.
  std::string_view Fill(std::span<const uint32_t> keys);

 private:
  std::string bytes_;
  size_t request_size_bytes_;
  size_t digits_;
};

}  // namespace hitd::bench
