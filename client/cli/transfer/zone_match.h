#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/time/time.h>

#include <cstdint>
#include <string>

#include "hitd/history.h"

namespace hitd {

// Tells whether history from one time zone falls on the hours and days of another. Names alone do
// not: UTC is Etc/UTC, and two hosts may each call theirs "localtime".
class ZoneMatch {
 public:
  ZoneMatch(const std::string& source, const std::string& target);

  bool Fits(const BucketCount& bucket);

 private:
  const bool same_name_;
  absl::TimeZone source_;
  absl::TimeZone target_;
  bool knows_source_ = false;
  bool knows_target_ = false;
  absl::flat_hash_set<int64_t> fitting_hours_;
  absl::flat_hash_set<int64_t> fitting_days_;
};

}  // namespace hitd
