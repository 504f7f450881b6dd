#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "client/cli/views/period.h"
#include "hitd/client.h"

namespace hitd {

// The present in the daemon's zone, so that `today` starts where its day bucket does.
absl::StatusOr<LocalClock> DaemonClock(Client& client);

// What the flags ask for, with the used range left to fill in. Nothing if they ask for totals.
absl::StatusOr<std::optional<CoveredPeriod>> AskedPeriod(Client& client, const RangeWords& words);

}  // namespace hitd
