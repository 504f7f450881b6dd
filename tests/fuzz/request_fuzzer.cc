// Whatever the bytes are, they parse the same in one piece as a byte at a time, and a request that
// is turned down gets one line of error.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "daemon/commands/command_table.h"
#include "daemon/resp/request_batch.h"

namespace hitd::daemon {
namespace {

using Outcome = RequestParser::Outcome;

constexpr ClientLimits kLimits{.value_bytes = 200, .request_bytes = 600, .arguments = 40};

void Require(bool holds) {
  if (!holds) std::abort();
}

void CompareWithTrickle(std::string_view input) {
  RequestParser parser(kLimits);
  for (Outcome outcome = Outcome::kComplete; outcome == Outcome::kComplete;) {
    ParseCursor whole, trickle;
    Words whole_words, trickle_words;
    outcome = parser.Parse(input, whole, whole_words);
    Outcome trickled = Outcome::kIncomplete;
    for (size_t size = 1; size <= input.size() && trickled == Outcome::kIncomplete; ++size) {
      trickled = parser.Parse(input.substr(0, size), trickle, trickle_words);
    }
    Require(trickled == outcome && trickle_words.list == whole_words.list);
    Require(outcome == Outcome::kMalformed || trickle.offset == whole.offset);
    input.remove_prefix(whole.offset);
  }
}

void CheckBatches(std::string_view input) {
  RequestBatch batch(kLimits);
  for (bool more = true; more; input.remove_prefix(batch.end())) {
    more = batch.Fill(input, 0) == Outcome::kComplete;
    for (const Request& request : batch.requests()) {
      Require(request.begin < request.end && request.end <= batch.end());
      if (request.well_formed) continue;
      ByteBuffer out;
      Reply reply(out, Reply::Format::kResp2);
      RejectRequest(batch.ArgumentsOf(request), reply);
      Require(out.view().starts_with("-ERR ") &&
              out.view().find_first_of("\r\n") == out.size() - 2);
    }
  }
}

}  // namespace
}  // namespace hitd::daemon

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  hitd::daemon::CompareWithTrickle(input);
  hitd::daemon::CheckBatches(input);
  return 0;
}
