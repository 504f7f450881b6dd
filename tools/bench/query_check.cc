#include "tools/bench/query_check.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "storage/status_macros.h"
#include "tools/bench/arrivals.h"
#include "tools/bench/requests.h"

namespace hitd::bench {
namespace {

absl::Status Within(const std::string& what, WideCount count, int64_t least, int64_t most) {
  if (count >= least && count <= most) return absl::OkStatus();
  return absl::DataLossError(
      fmt::format("{} is {}, and not from {} to {}", what, FormatWideCount(count), least, most));
}

}  // namespace

void QueryCheck::Counts::Advance(uint64_t to) {
  for (; hits < to; ++hits) ++of_key[Arrivals::KeyOf(hits, of_key.size())];
}

void QueryCheck::Advance(uint64_t acknowledged_before, uint64_t sent_after) {
  least_.Advance(acknowledged_before);
  most_.Advance(sent_after);
}

absl::Status QueryCheck::Count(uint32_t key, WideCount count) const {
  return Within(KeyName(keys_, key), count, least_.of_key[key], most_.of_key[key]);
}

absl::Status QueryCheck::Sum(uint32_t key_count, WideCount sum) const {
  const auto sum_of = [key_count](const Counts& counts) {
    return std::reduce(counts.of_key.begin(), counts.of_key.begin() + key_count);
  };
  return Within("the sum", sum, sum_of(least_), sum_of(most_));
}

absl::Status QueryCheck::Top(uint32_t key_count, size_t n, std::span<const RankedKey> top) const {
  if (top.size() != n || !std::ranges::is_sorted(top, std::greater(), &RankedKey::count)) {
    return absl::DataLossError(fmt::format("the top is not {} keys in falling order", n));
  }
  std::set<uint32_t> listed;
  for (const RankedKey& ranked : top) {
    uint32_t key = 0;
    if (!ranked.key.starts_with(keys_.prefix) ||
        !absl::SimpleAtoi(ranked.key.substr(keys_.prefix.size()), &key) || key >= key_count ||
        !listed.insert(key).second) {
      return absl::DataLossError(fmt::format("{} does not belong in the top", ranked.key));
    }
    HITD_RETURN_IF_ERROR(Count(key, ranked.count));
  }
  for (uint32_t key = 0; key < key_count; ++key) {
    if (least_.of_key[key] <= top.back().count || listed.contains(key)) continue;
    return absl::DataLossError(fmt::format("the top lacks {}", KeyName(keys_, key)));
  }
  return absl::OkStatus();
}

}  // namespace hitd::bench
