#include "daemon/settings.h"

#include <absl/time/time.h>

namespace hitd::daemon {

std::string FormatDuration(Duration duration) {
  return absl::FormatDuration(absl::FromChrono(duration));
}

std::string FormatSync(const std::optional<Duration>& interval) {
  return interval ? FormatDuration(*interval) : "always";
}

}  // namespace hitd::daemon
