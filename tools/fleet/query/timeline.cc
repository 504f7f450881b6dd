#include "tools/fleet/query/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace hitd::fleet {
namespace {

void Append(std::vector<BucketRun>& runs, const BucketRun& run) {
  if (!runs.empty() && runs.back().unit == run.unit && runs.back().span.to == run.span.from) {
    runs.back().span.to = run.span.to;
  } else {
    runs.push_back(run);
  }
}

}  // namespace

std::string IsInRuns(const std::vector<BucketRun>& runs) {
  std::string condition = "(0";
  for (const auto& [unit, span] : runs) {
    condition += fmt::format(" OR (unit = '{}' AND start >= {} AND start < {})",
                             ResolutionName(unit), span.from, span.to);
  }
  return condition + ")";
}

Timeline::Timeline(const Roster& roster) : coverage_{.known_from = roster.fleet.cutoffs} {
  std::set<std::string> names;
  for (const Host& host : roster.hosts) {
    names.insert(host.shipment.zone);
    const Coverage& own = host.shipment.coverage;
    for (const Resolution unit : kUnits) {
      coverage_.known_from[unit] = std::max(coverage_.known_from[unit], own.known_from[unit]);
      coverage_.regular_from[unit] = std::max(coverage_.regular_from[unit], own.regular_from[unit]);
    }
  }
  zone_names_.assign(names.begin(), names.end());
  for (const std::string& name : zone_names_) {
    if (Calendar* zone = calendars_.Find(name)) {
      zones_.push_back(zone);
    } else {
      coverage_.regular_from[Resolution::kHour] = INT64_MAX;
      coverage_.regular_from[Resolution::kDay] = INT64_MAX;
    }
  }
  if (zones_.empty()) zones_.push_back(calendars_.Find("UTC"));
}

std::optional<std::string> Timeline::SharedZone(int64_t time) {
  if (zones_.size() != zone_names_.size() || !SharedBucket(Resolution::kDay, time)) {
    return std::nullopt;
  }
  return zone_names_.front();
}

absl::StatusOr<std::optional<TimeSpan>> Timeline::Widen(TimeSpan asked) {
  int64_t earliest = INT64_MAX;
  for (const Resolution unit : kUnits) earliest = std::min(earliest, FirstKept(unit));
  if (asked.to <= earliest) return std::nullopt;
  const std::optional<TimeSpan> first = FinestBucket(std::max(asked.from, earliest));
  const std::optional<TimeSpan> last = FinestBucket(asked.to - 1);
  if (!first || !last) return ZonesDiffer();
  return TimeSpan{first->from, last->to};
}

bool Timeline::Cover(TimeSpan span, std::vector<BucketRun>& runs) {
  std::vector<BucketRun> found;
  for (int64_t time = span.from; time < span.to; time = found.back().span.to) {
    std::optional<BucketRun> largest;
    for (const Resolution unit : kUnits) {
      const std::optional<TimeSpan> bucket = UsableBucket(unit, time);
      if (bucket && bucket->from == time && bucket->to <= span.to) largest = {unit, *bucket};
    }
    if (!largest) return false;
    Append(found, *largest);
  }
  for (const BucketRun& run : found) Append(runs, run);
  return true;
}

absl::Status Timeline::ZonesDiffer() const {
  return absl::FailedPreconditionError(fmt::format(
      "no exact answer exists for so long ago: the question and the buckets that are still kept "
      "follow different time zones.\nThe hosts' zones are now {}. Ask for a later period, or with "
      "their --zone, and give every hitd the same --timezone.",
      fmt::join(zone_names_, ", ")));
}

std::optional<TimeSpan> Timeline::SharedBucket(Resolution unit, int64_t time) {
  const TimeSpan bucket = BucketAt(*zones_.front(), unit, time);
  const bool is_shared = std::ranges::all_of(
      zones_, [&](Calendar* zone) { return BucketAt(*zone, unit, time) == bucket; });
  return is_shared ? std::optional(bucket) : std::nullopt;
}

std::optional<TimeSpan> Timeline::UsableBucket(Resolution unit, int64_t time) {
  const std::optional<TimeSpan> bucket = SharedBucket(unit, time);
  const bool is_usable =
      bucket && IsKept(unit, bucket->from) && bucket->from >= coverage_.regular_from[unit];
  return is_usable ? bucket : std::nullopt;
}

std::optional<TimeSpan> Timeline::FinestBucket(int64_t time) {
  for (const Resolution unit : kUnits) {
    if (const std::optional<TimeSpan> bucket = UsableBucket(unit, time)) return bucket;
  }
  return std::nullopt;
}

int64_t Timeline::FirstKept(Resolution unit) {
  const TimeSpan bucket = BucketAt(*zones_.front(), unit, coverage_.known_from[unit]);
  return IsKept(unit, bucket.from) ? bucket.from : bucket.to;
}

}  // namespace hitd::fleet
