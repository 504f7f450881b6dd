#include "tools/fleet/ship/history_survey.h"

#include <algorithm>
#include <vector>

#include "storage/status_macros.h"
#include "tools/fleet/tables/schema.h"

namespace hitd::fleet {

absl::StatusOr<std::string> ReadZone(Client& daemon) {
  HITD_ASSIGN_OR_RETURN(const std::string zone, daemon.Zone());
  return zone != "localtime" && Calendars().Find(zone) != nullptr ? zone : "UTC";
}

absl::StatusOr<HistorySurvey> SurveyHistory(Client& daemon, const std::string& zone,
                                            const UnitTimes& from, int64_t now) {
  Calendars calendars;
  Calendar& calendar = *calendars.Find(zone);
  HistorySurvey survey;
  for (const Resolution unit : kUnits) {
    const int64_t earliest = std::max<int64_t>(now - kMaxKeepDays[unit] * kSecondsPerDay, 0);
    // Every key has the same buckets.
    HITD_ASSIGN_OR_RETURN(
        const std::vector<HistoryPoint> points,
        daemon.History("hit-fleet", unit, {std::clamp(from[unit], earliest, now), now + 1}));
    for (size_t i = 0; i < points.size(); ++i) {
      const int64_t end =
          i + 1 < points.size() ? points[i + 1].start : BucketAt(calendar, unit, now).to;
      if (!points[i].count) {
        survey.horizons[unit] = end;
      } else if (end > BucketAt(calendar, unit, points[i].start).to) {
        survey.regular_from[unit] = end;
      }
    }
  }
  return survey;
}

Coverage CoverageAfter(const Shipment* previous, const Shipment& next, const HistorySurvey& survey,
                       int64_t first_day) {
  Coverage coverage = previous != nullptr ? previous->coverage : Coverage{};
  for (const Resolution unit : kUnits) {
    const int64_t horizon = survey.horizons[unit];
    int64_t& known_from = coverage.known_from[unit];
    int64_t& regular_from = coverage.regular_from[unit];
    regular_from = std::max(regular_from, survey.regular_from[unit]);
    if (previous == nullptr) {
      // A young host has lost nothing yet, and must not hide the fleet's older minutes and hours.
      known_from =
          first_day >= horizon ? std::min(horizon, survey.horizons[Resolution::kDay]) : horizon;
      continue;
    }
    if (horizon > previous->host_time) known_from = std::max(known_from, horizon);
    if (previous->zone != next.zone && unit != Resolution::kMinute) {
      regular_from = std::max(regular_from, horizon);
    }
  }
  return coverage;
}

}  // namespace hitd::fleet
