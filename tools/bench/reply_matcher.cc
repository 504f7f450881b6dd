#include "tools/bench/reply_matcher.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

namespace hitd::bench {
namespace {

constexpr size_t kQuotedBytes = 120;

absl::Status QuoteMismatch(std::string_view rest) {
  return absl::UnknownError("the server replied '" +
                            absl::CHexEscape(std::string(rest.substr(0, kQuotedBytes))) + "'");
}

}  // namespace

ReplyMatcher::ReplyMatcher(const std::string& pattern) : literals_(absl::StrSplit(pattern, '#')) {}

absl::StatusOr<uint32_t> ReplyMatcher::Feed(std::string_view bytes, ReplySums& sums) {
  uint32_t replies = 0;
  while (!bytes.empty()) {
    if (in_number_) {
      uint64_t number = number_;
      for (; !bytes.empty() && bytes[0] >= '0' && bytes[0] <= '9'; bytes.remove_prefix(1)) {
        number = number * 10 + (bytes[0] - '0');
      }
      number_ = number;
      if (bytes.empty()) break;
      sums[literal_ - 1] += std::exchange(number_, 0);
      in_number_ = false;
    }
    const std::string_view wanted = std::string_view(literals_[literal_]).substr(matched_bytes_);
    const size_t size = std::min(wanted.size(), bytes.size());
    if (bytes.substr(0, size) != wanted.substr(0, size)) return QuoteMismatch(bytes);
    bytes.remove_prefix(size);
    matched_bytes_ += size;
    if (size < wanted.size()) break;
    matched_bytes_ = 0;
    in_number_ = ++literal_ < literals_.size();
    if (!in_number_) {
      literal_ = 0;
      ++replies;
    }
  }
  return replies;
}

}  // namespace hitd::bench
