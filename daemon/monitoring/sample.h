#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/monitoring/figures.h"
#include "storage/log/sync_stats.h"
#include "storage/value.h"

namespace hitd::daemon {

// The first counters under one --metrics-prefix, in their order.
struct CounterList {
  std::string prefix;
  std::vector<std::string> names;
  bool is_capped = false;  // Others may follow.
};

struct CounterTotals {
  std::shared_ptr<const CounterList> list;
  std::vector<std::optional<int64_t>> totals;  // By name; nothing for what is a counter no more.
};

// All that one scrape shows. It refers to nothing that the loop changes.
struct Sample {
  Figures figures;
  SyncStats syncs;
  Censuses censuses;
  std::vector<CounterTotals> counters;
};

}  // namespace hitd::daemon
