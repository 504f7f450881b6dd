// How far a host's history reaches back, and whether its buckets follow its zone.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "hitd/client.h"
#include "tools/fleet/tables/shipments.h"

namespace hitd::fleet {

// The zone's name. One that has none here goes as UTC, and a survey finds out if that is untrue.
absl::StatusOr<std::string> ReadZone(Client& daemon);

struct HistorySurvey {
  // The oldest bucket that the host keeps, or 0 if it keeps all that were surveyed.
  UnitTimes horizons;
  // The end of the last bucket that reaches across an edge of the zone's own, or 0.
  UnitTimes regular_from;
};

// Looks at the buckets from these times up to `now`.
absl::StatusOr<HistorySurvey> SurveyHistory(Client& daemon, const std::string& zone,
                                            const UnitTimes& from, int64_t now);

// `previous` is the shipment whose history the fleet still holds, if any. `first_day` is where the
// earliest day that was just sent starts.
Coverage CoverageAfter(const Shipment* previous, const Shipment& next, const HistorySurvey& survey,
                       int64_t first_day);

}  // namespace hitd::fleet
