#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/views/output.h"
#include "client/cli/views/times.h"

namespace hitd {

struct WatchedCounter {
  static constexpr size_t kMaxRates = 60;

  std::string key;
  int64_t total = 0;
  // Increments a second in each sample, the newest last. Nothing where unknown.
  std::vector<std::optional<double>> rates;
};

// One update of `hit watch`.
struct WatchView {
  static constexpr size_t kLinesAboveCounters = 3;

  std::string prefix;
  LocalClock clock;
  std::chrono::milliseconds interval{0};
  std::vector<WatchedCounter> counters;  // Each has a rate or more.
  bool has_seen_hits = false;            // Under load, an update before there are rates.
  std::string trouble;                   // Why the last sample failed, if it did.
};

// No more lines than the screen has.
std::vector<std::string> WatchFrame(const WatchView& view, const Screen& screen);

// A line for each counter, in any format: what a stream gets for one update.
std::string WatchLines(const WatchView& view, const Output& output, bool with_heading);

}  // namespace hitd
