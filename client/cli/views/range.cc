#include "client/cli/views/range.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "client/terminal/quantities.h"

namespace hitd {
namespace {

constexpr int64_t kMaxBuckets = 100'000;

struct Scale {
  Resolution resolution;
  int64_t seconds;
  int64_t default_buckets;
  int64_t most_buckets_unasked;
};

constexpr auto kScales = std::to_array<Scale>({{Resolution::kMinute, 60, 60, 120},
                                               {Resolution::kHour, 3600, 24, 73},
                                               {Resolution::kDay, 86'400, 30, INT64_MAX}});

const Scale& ScaleOf(Resolution resolution) { return kScales[static_cast<size_t>(resolution)]; }

int64_t BucketsIn(TimeSpan range, const Scale& scale) {
  return (range.to - range.from) / scale.seconds;
}

absl::StatusOr<Resolution> ChooseResolution(const RangeWords& words, TimeSpan range) {
  if (!words.by && !words.since) return Resolution::kHour;
  for (const Scale& scale : kScales) {
    const bool fits = BucketsIn(range, scale) <= scale.most_buckets_unasked;
    if (words.by ? *words.by == ResolutionName(scale.resolution) : fits) return scale.resolution;
  }
  return absl::InvalidArgumentError(
      fmt::format("--by must be minute, hour or day; \"{}\" is not", words.by.value_or("")));
}

int64_t DefaultStart(int64_t to, const Scale& scale, const LocalClock& clock) {
  const int64_t earlier_buckets = scale.default_buckets - 1;
  if (scale.resolution != Resolution::kDay) return to - 1 - earlier_buckets * scale.seconds;
  return clock.Instant(absl::CivilDay(clock.Civil(to - 1)) - earlier_buckets);
}

}  // namespace

int64_t BucketEnd(int64_t start, Resolution resolution, const LocalClock& clock) {
  const absl::CivilSecond civil = clock.Civil(start);
  if (resolution == Resolution::kDay) return clock.Instant(absl::CivilDay(civil) + 1);
  const int64_t length = ScaleOf(resolution).seconds;
  return start + length - (civil.minute() * 60 + civil.second()) % length;
}

absl::StatusOr<TimeSpan> ResolvePeriod(const RangeWords& words, const LocalClock& clock) {
  const auto from = ParseMoment("--since", words.since.value_or("@0"), clock);
  if (!from.ok()) return from.status();
  const auto to = ParseMoment("--until", words.until.value_or("now"), clock);
  if (!to.ok()) return to.status();
  const auto text = [&clock](int64_t time) { return clock.Text("%Y-%m-%d %H:%M:%S %Z", time); };
  if (*from > clock.now) {
    return absl::InvalidArgumentError(
        fmt::format("--since ({}) is in the future: it is {}", text(*from), text(clock.now)));
  }
  if (*from >= *to) {
    return absl::InvalidArgumentError(
        fmt::format("--since ({}) must be before --until ({})\n"
                    "--until is the first moment left out: all of yesterday is --since yesterday "
                    "--until today.",
                    text(*from), text(*to)));
  }
  return TimeSpan{*from, std::min(*to, clock.now + 1)};
}

absl::StatusOr<HistoryRange> ResolveHistory(const RangeWords& words, const LocalClock& clock) {
  absl::StatusOr<TimeSpan> range = ResolvePeriod(words, clock);
  if (!range.ok()) return range.status();
  const absl::StatusOr<Resolution> by = ChooseResolution(words, *range);
  if (!by.ok()) return by.status();
  const Scale& scale = ScaleOf(*by);
  if (!words.since) range->from = std::max<int64_t>(DefaultStart(range->to, scale, clock), 0);
  // Each end may reach into one more bucket.
  if (BucketsIn(*range, scale) + 2 > kMaxBuckets) {
    return absl::InvalidArgumentError(fmt::format(
        "that is {}, and a history has under {}; use a later --since or a larger --by",
        FormatCount(BucketsIn(*range, scale), ResolutionName(*by)), FormatCount(kMaxBuckets)));
  }
  return HistoryRange{*range, *by};
}

}  // namespace hitd
