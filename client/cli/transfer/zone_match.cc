#include "client/cli/transfer/zone_match.h"

namespace hitd {
namespace {

constexpr char kNameless[] = "localtime";
constexpr absl::Duration kLongestDay = absl::Hours(25);

}  // namespace

// The daemon runs on this host, so its nameless zone is this program's.
ZoneMatch::ZoneMatch(const std::string& source, const std::string& target)
    : same_name_(source == target && source != kNameless) {
  knows_source_ = source != kNameless && source.find("..") == std::string::npos &&
                  !source.starts_with('/') && absl::LoadTimeZone(source, &source_);
  knows_target_ = absl::LoadTimeZone(target, &target_);
}

bool ZoneMatch::Fits(const BucketCount& bucket) {
  if (same_name_ || bucket.resolution == Resolution::kMinute) return true;
  const bool is_day = bucket.resolution == Resolution::kDay;
  absl::flat_hash_set<int64_t>& fitting = is_day ? fitting_days_ : fitting_hours_;
  if (fitting.contains(bucket.start)) return true;
  const absl::Time start = absl::FromUnixSeconds(bucket.start);
  const absl::CivilSecond local = target_.At(start).cs;
  const absl::Time end = start + kLongestDay;
  const bool ends_alike = !knows_source_ || source_.At(end).offset == target_.At(end).offset;
  const bool fits = is_day ? absl::FromCivil(absl::CivilDay(local), target_) == start && ends_alike
                           : local == absl::CivilHour(local);
  if (knows_target_ && fits) fitting.insert(bucket.start);
  return knows_target_ && fits;
}

}  // namespace hitd
