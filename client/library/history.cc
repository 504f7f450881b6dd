#include "hitd/history.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "client/library/numbers.h"

namespace hitd {
inline namespace api {
namespace {

constexpr std::array<std::string_view, 3> kResolutionNames = {"minute", "hour", "day"};
constexpr std::string_view kResolutionLetters = "mhd";
constexpr size_t kQuotedBytes = 64;

std::optional<BucketCount> ParseBucket(std::string_view word) {
  const size_t equals = word.find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  const size_t resolution = kResolutionLetters.find(word.front());
  if (resolution == std::string_view::npos) return std::nullopt;
  const std::optional<int64_t> start = wire::ParsePlainInteger(word.substr(1, equals - 1));
  const std::optional<WideCount> count = wire::ParseWideCount(word.substr(equals + 1));
  if (!start || !count) return std::nullopt;
  return BucketCount{static_cast<Resolution>(resolution), *start, *count};
}

bool Precedes(const BucketCount& a, const BucketCount& b) {
  return std::tie(a.resolution, a.start) < std::tie(b.resolution, b.start);
}

absl::Status BadBucket(std::string_view word, const char* problem) {
  return absl::InvalidArgumentError(
      absl::StrCat("history bucket \"", absl::CHexEscape(std::string(word.substr(0, kQuotedBytes))),
                   "\" ", problem));
}

}  // namespace

std::string FormatWideCount(WideCount count) {
  const auto narrow = static_cast<int64_t>(count);
  return narrow == count ? absl::StrCat(narrow) : absl::StrFormat("%d", count);
}

std::string_view ResolutionName(Resolution resolution) {
  return kResolutionNames[static_cast<size_t>(resolution)];
}

absl::StatusOr<std::vector<BucketCount>> ParseBucketCounts(std::string_view text) {
  std::vector<BucketCount> buckets;
  if (text.empty()) return buckets;
  buckets.reserve(kResolutionLetters.size());  // Most changed counters have one of each.
  for (size_t at = 0; at <= text.size();) {
    const std::string_view word = text.substr(at, std::min(text.find(' ', at), text.size()) - at);
    const std::optional<BucketCount> bucket = ParseBucket(word);
    if (!bucket) return BadBucket(word, "is not like m1800000000=5, with m, h or d");
    if (!buckets.empty() && !Precedes(buckets.back(), *bucket)) {
      return BadBucket(word, "is out of order: give minutes, hours, then days, oldest first");
    }
    buckets.push_back(*bucket);
    at += word.size() + 1;
  }
  return buckets;
}

std::string FormatBucketCounts(std::span<const BucketCount> buckets) {
  std::string text;
  for (const BucketCount& bucket : buckets) {
    if (!text.empty()) text += ' ';
    text += kResolutionLetters[static_cast<size_t>(bucket.resolution)];
    absl::StrAppend(&text, bucket.start, "=", FormatWideCount(bucket.count));
  }
  return text;
}

}  // namespace api
}  // namespace hitd
