#include "tools/bench/reply_counter.h"

#include <fmt/core.h>

#include <algorithm>

namespace hitd::bench {
namespace {

// Tallies are single bytes so that a vector holds many. They cannot overflow in a block.
constexpr size_t kBlockBytes = 112;
constexpr uint8_t kHighestGoodByte = ':';

bool IsBad(char byte) { return static_cast<uint8_t>(byte) > kHighestGoodByte; }

absl::Status QuoteBadReply(std::string_view bytes) {
  const auto bad = static_cast<size_t>(std::ranges::find_if(bytes, IsBad) - bytes.begin());
  const std::string_view line = bytes.substr(bytes.rfind('\n', bad) + 1);
  return absl::UnknownError(
      fmt::format("the server replied '{}'", line.substr(0, line.find('\r'))));
}

}  // namespace

absl::StatusOr<uint32_t> ReplyCounter::Feed(std::string_view bytes) {
  if (bytes.empty()) return 0;
  // Each byte is looked at beside the one before it, which for the first came in the last call.
  const auto weigh = [](char before, char byte) {
    return static_cast<int8_t>((byte == '\n') - ((before == '$') & (byte != '-')));
  };
  balance_ += weigh(last_byte_, bytes[0]);
  auto highest = static_cast<uint8_t>(bytes[0]);
  for (size_t start = 1; start < bytes.size(); start += kBlockBytes) {
    const size_t end = std::min(start + kBlockBytes, bytes.size());
    int8_t tally = 0;
    for (size_t i = start; i < end; ++i) {
      tally = static_cast<int8_t>(tally + weigh(bytes[i - 1], bytes[i]));
      highest = std::max(highest, static_cast<uint8_t>(bytes[i]));
    }
    balance_ += tally;
  }
  if (highest > kHighestGoodByte) return QuoteBadReply(bytes);

  last_byte_ = bytes.back();
  const int64_t completed = std::max<int64_t>(balance_, 0);
  balance_ -= completed;
  return static_cast<uint32_t>(completed);
}

}  // namespace hitd::bench
