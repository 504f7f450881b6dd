#include "storage/query/counts.h"

#include <algorithm>
#include <future>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "storage/history/period.h"
#include "storage/query/history_cursor.h"
#include "storage/query/key_cursor.h"
#include "storage/status_macros.h"

namespace hitd {

namespace {

absl::Status RankPart(const View& view, std::string_view first_name,
                      std::optional<std::string_view> end_name, int64_t now_ms, Ranking& ranking) {
  KeyCursor keys(view, first_name);
  for (; !keys.done() && (!end_name || BytesBefore(keys.name(), *end_name)); keys.Next()) {
    const Value value = keys.value();
    if (value.kind == Kind::kCounter && !value.IsExpiredAt(now_ms)) {
      ranking.Add(keys.name(), value.total);
    }
  }
  return keys.status();
}

}  // namespace

// RocksDB takes about 100 ns a row, so a second thread reads half of a large range.
absl::Status RankTotals(const View& view, int64_t now_ms, Ranking& ranking) {
  constexpr uint64_t kMinSharedBytes = uint64_t{1} << 20;
  const std::optional<std::string> middle_row =
      view.reader().FindMiddle(RowOf(view.range().space, view.range().prefix), kMinSharedBytes);
  if (!middle_row) return RankPart(view, "", std::nullopt, now_ms, ranking);

  const std::string middle = middle_row->substr(1);
  auto second_half = std::async(std::launch::async, [&, other = ranking]() mutable {
    absl::Status status = RankPart(view, middle, std::nullopt, now_ms, other);
    return std::pair(std::move(status), std::move(other));
  });
  absl::Status status = RankPart(view, "", middle, now_ms, ranking);
  const auto [other_status, other] = second_half.get();
  ranking.Absorb(other);
  status.Update(other_status);
  return status;
}

absl::StatusOr<std::optional<Span>> RankPeriod(const View& view, const Span& asked, int64_t now_ms,
                                               Ranking& ranking) {
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(view.rules().eras));
  const std::optional<Tiling> tiling =
      Tiling::Of(asked, view.KnownFrom(calendar, now_ms), calendar);
  if (!tiling) return std::nullopt;
  HistoryCursor counters(
      view, [&](const Run& run) { return tiling->Needs(run); }, "");
  for (; !counters.done(); counters.Next()) {
    Count count = 0;
    counters.Take([&](size_t tier, const Bucket& bucket) {
      if (tiling->Holds(tier, bucket.start)) count += bucket.count;
    });
    if (count != 0) ranking.Add(counters.name(), count);
  }
  HITD_RETURN_IF_ERROR(counters.status());
  return tiling->whole;
}

absl::StatusOr<std::vector<KnownBucket>> ReadBuckets(const View& view, Unit unit, const Span& span,
                                                     int64_t now_ms) {
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(view.rules().eras));
  const Minute known_from = view.KnownFrom(calendar, now_ms)[unit];
  std::vector<KnownBucket> buckets;
  Minute end = span.from;
  for (; end < span.to; end = calendar.At(unit, end).to) {
    if (buckets.size() == kMaxBuckets) {
      return absl::OutOfRangeError(
          fmt::format("the range is over the limit of {} buckets", kMaxBuckets));
    }
    const Minute start = calendar.At(unit, end).from;
    buckets.push_back({start, start < known_from ? std::nullopt : std::optional<Count>(0)});
  }
  if (buckets.empty()) return buckets;

  const Span known{std::max(buckets.front().start, known_from), end};
  const auto is_wanted = [&](const Run& run) {
    return (run.tier == unit || run.tier == Run::kFresh) && run.Overlaps(known);
  };
  HistoryCursor counter(view, is_wanted, "");
  PerUnit<Series> history;
  if (!counter.done()) counter.TakeAll(calendar, history);
  HITD_RETURN_IF_ERROR(counter.status());
  for (const Bucket& bucket : history[unit]) {
    if (!known.Holds(bucket.start)) continue;
    std::ranges::lower_bound(buckets, bucket.start, {}, &KnownBucket::start)->count = bucket.count;
  }
  return buckets;
}

}  // namespace hitd
