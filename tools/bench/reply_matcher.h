#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hitd::bench {

// For each number in a reply, its sum over many replies.
using ReplySums = std::array<uint64_t, 3>;

// Counts one connection's replies, each of which must match one pattern.
class ReplyMatcher {
 public:
  // Each '#', of which there are at most three and none last, stands for a whole number.
  explicit ReplyMatcher(const std::string& pattern);

  // Returns how many replies `bytes` completes, or an error that quotes what does not match.
  // The stream may be cut anywhere.
  absl::StatusOr<uint32_t> Feed(std::string_view bytes, ReplySums& sums);

 private:
  std::vector<std::string> literals_;  // A number comes before each but the first.
  size_t literal_ = 0;
  size_t matched_bytes_ = 0;
  uint64_t number_ = 0;
  bool in_number_ = false;
};

}  // namespace hitd::bench
