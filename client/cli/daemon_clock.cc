#include "client/cli/daemon_clock.h"

namespace hitd {

absl::StatusOr<LocalClock> DaemonClock(Client& client) {
  const absl::StatusOr<std::string> zone = client.Zone();
  if (!zone.ok()) return zone.status();
  return LocalClock::In(*zone);
}

absl::StatusOr<std::optional<CoveredPeriod>> AskedPeriod(Client& client, const RangeWords& words) {
  if (!words.names_a_period()) return std::optional<CoveredPeriod>();
  const absl::StatusOr<LocalClock> clock = DaemonClock(client);
  if (!clock.ok()) return clock.status();
  const absl::StatusOr<TimeSpan> asked = ResolvePeriod(words, *clock);
  if (!asked.ok()) return asked.status();
  return std::optional(CoveredPeriod{.asked = *asked, .clock = *clock});
}

}  // namespace hitd
