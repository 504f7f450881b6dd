// The range that an answer really covers, told the same way by every view.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/json.h"
#include "client/cli/views/range.h"
#include "client/cli/views/rows.h"

namespace hitd {

struct CoveredPeriod {
  TimeSpan asked;
  // Widened to bucket edges, and without the time past retention. Nothing if that is all of it.
  std::optional<TimeSpan> used;
  LocalClock clock;
};

// "2027-01-01 13:00", "to now", and the zone if the user is in another. For Page::Phrases.
std::vector<std::string> RangePhrases(TimeSpan range, const LocalClock& clock);

// Sentences on how the used range differs from the asked one; empty if it hardly does.
std::string Caveat(const std::optional<CoveredPeriod>& period);

// The fields zone, from, to and complete. Appends nothing without a period.
void AppendPeriod(JsonObject& object, const std::optional<CoveredPeriod>& period);

// For CSV alone, the columns from and to; empty without a period, or if it is unknown.
void AppendPeriod(Rows& rows, const std::optional<CoveredPeriod>& period);

}  // namespace hitd
