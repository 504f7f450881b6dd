// Whatever the bytes are, the requests follow one another without a gap, and any start of the input
// gives the same requests as far as it goes.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

#include "daemon/memcached/memcached_batch.h"

namespace hitd::daemon {
namespace {

constexpr ClientLimits kLimits{.value_bytes = 50, .arguments = 300};

using Parsed =
    std::tuple<size_t, Verb, bool, uint64_t, std::string_view, std::vector<std::string_view>>;

std::vector<Parsed> Parse(std::string_view input) {
  MemcachedBatch batch(kLimits, 0);
  std::vector<Parsed> parsed;
  bool more = true;
  for (size_t offset = 0; more && offset < input.size();) {
    more = batch.Fill(input.substr(offset)).is == MemcachedBatch::Rest::Is::kUnseen;
    size_t end = 0;
    for (const MemcachedRequest& request : batch.requests()) {
      if (request.begin != end || request.end <= end) std::abort();
      end = request.end;
      if (request.verb != Verb::kRejected && offset + end > input.size()) std::abort();
      std::vector<std::string_view> names;
      for (const Key& key : batch.KeysOf(request)) names.push_back(key.name);
      parsed.emplace_back(offset + end, request.verb, request.noreply, request.number, request.data,
                          names);
    }
    offset += batch.end();
  }
  return parsed;
}

}  // namespace
}  // namespace hitd::daemon

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view input(reinterpret_cast<const char*>(data) + 1, size - 1);
  const auto whole = hitd::daemon::Parse(input);
  const auto start = hitd::daemon::Parse(input.substr(0, input.size() * data[0] / 256));
  if (start.size() > whole.size() || !std::equal(start.begin(), start.end(), whole.begin()))
    std::abort();
  return 0;
}
