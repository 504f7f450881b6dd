#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "daemon/monitoring/sample.h"
#include "daemon/settings.h"
#include "storage/clock.h"
#include "storage/store.h"

namespace hitd::daemon {

// Finds out, off the loop, which counters are under each --metrics-prefix. It never asks for a
// compaction: while the log is too long to read, a new counter appears after the next one.
class CounterLister {
 public:
  CounterLister(Store& store, const Clock& clock, const MetricsSettings& settings);

  // Does nothing while the last one is still under way.
  void Refresh();
  bool refreshing() const { return scans_ > 0; }

  // One for each prefix, as of its last scan that ended.
  const std::vector<std::shared_ptr<const CounterList>>& lists() const { return lists_; }

 private:
  void Scan(std::shared_ptr<const CounterList>& list);

  Store& store_;
  const Clock& clock_;
  const size_t max_series_;
  std::vector<std::shared_ptr<const CounterList>> lists_;
  size_t scans_ = 0;
};

}  // namespace hitd::daemon
