#pragma once

#include <vector>

#include <prometheus/metric_family.h>

#include "daemon/monitoring/sample.h"

namespace hitd::daemon {

// A sample in Prometheus's terms.
std::vector<prometheus::MetricFamily> MetricFamilies(const Sample& sample);

}  // namespace hitd::daemon
