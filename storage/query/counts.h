#pragma once

// What a view says of its counters' totals and history.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "storage/query/ranking.h"
#include "storage/query/view.h"

namespace hitd {

inline constexpr size_t kMaxBuckets = 100'000;

// Adds each counter's total to a ranking that is still empty.
absl::Status RankTotals(const View& view, int64_t now_ms, Ranking& ranking);

// Adds each counter's increments within the span, unless they come to 0. Returns the span that it
// has really used, or none if all of `asked` is past retention.
absl::StatusOr<std::optional<Span>> RankPeriod(const View& view, const Span& asked, int64_t now_ms,
                                               Ranking& ranking);

struct KnownBucket {
  Minute start = 0;
  std::optional<Count> count;  // None past retention.
};

// Every bucket that overlaps the span, for a view of one key. OutOfRange for over kMaxBuckets.
absl::StatusOr<std::vector<KnownBucket>> ReadBuckets(const View& view, Unit unit, const Span& span,
                                                     int64_t now_ms);

}  // namespace hitd
