#pragma once

#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "daemon/monitoring/sample_desk.h"
#include "daemon/settings.h"

namespace hitd::daemon {

struct MetricsEndpoint {
  std::string address;  // With the port that it got.
  std::shared_ptr<SampleDesk> desk;
};

// Serves /metrics over HTTP until the process exits, on a few threads and descriptors of its own.
// Call it once.
absl::StatusOr<MetricsEndpoint> OpenMetricsEndpoint(const TcpAddress& wanted);

}  // namespace hitd::daemon
