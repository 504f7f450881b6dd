#include "daemon/settings.h"

#include <absl/time/time.h>

namespace hitd::daemon {

std::string FormatDuration(Duration duration) {
  const auto days = std::chrono::floor<std::chrono::days>(duration);
  if (days == duration && days.count() > 1) return std::to_string(days.count()) + "d";
  return absl::FormatDuration(absl::FromChrono(duration));
}

std::string FormatSync(const std::optional<Duration>& interval) {
  return interval ? FormatDuration(*interval) : "always";
}

}  // namespace hitd::daemon
