// What happened when: periods, buckets and rankings. Times are Unix seconds unless named otherwise.

#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitd {
inline namespace api {

// Sums of 64-bit totals need more than 64 bits.
using WideCount = absl::int128;

std::string FormatWideCount(WideCount count);

// From `from` up to, but not including, `to`.
struct TimeSpan {
  int64_t from = 0;
  int64_t to = 0;

  bool operator==(const TimeSpan&) const = default;
};

enum class Resolution { kMinute, kHour, kDay };

// "minute", "hour" or "day".
std::string_view ResolutionName(Resolution resolution);

struct HistoryPoint {
  int64_t start = 0;
  std::optional<WideCount> count;  // Nothing past retention.

  bool operator==(const HistoryPoint&) const = default;
};

struct RankedKey {
  std::string key;
  WideCount count = 0;

  bool operator==(const RankedKey&) const = default;
};

struct SumReply {
  // False if all of the period is past retention. The rest is then empty.
  bool known = true;
  // The period as the kept buckets cover it. The time before it is unknown. Nothing for totals.
  std::optional<TimeSpan> used;
  WideCount sum = 0;
};

struct TopReply {
  bool known = true;             // As in SumReply,
  std::optional<TimeSpan> used;  // and so is this.
  WideCount sum = 0;             // Of all the keys with the prefix, at the same instant as `keys`,
  int64_t key_count = 0;         // and how many those are.
  std::vector<RankedKey> keys;   // Largest first, ties by key.
};

struct ActiveReply {
  // What the counts are exact for. Under load it is less than was asked for.
  int64_t from_ms = 0;
  int64_t to_ms = 0;
  std::vector<RankedKey> keys;
};

// Whether a key's increments go into history, or why not.
enum class RecordingState { kYes, kHasExpiry, kExcluded, kOtherDatabase };

// One bucket of a row that is exported or imported.
struct BucketCount {
  Resolution resolution = Resolution::kMinute;
  int64_t start = 0;
  WideCount count = 0;

  bool operator==(const BucketCount&) const = default;
};

// The text looks like "m1800000000=5 h1799998200=5 d1799971200=5": minutes, then hours, then days,
// each in rising time. Other text is kInvalidArgument.
absl::StatusOr<std::vector<BucketCount>> ParseBucketCounts(std::string_view text);

// `buckets` must be in that order.
std::string FormatBucketCounts(std::span<const BucketCount> buckets);

}  // namespace api
}  // namespace hitd
