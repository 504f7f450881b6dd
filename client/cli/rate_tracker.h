#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "client/cli/views/watch_view.h"
#include "hitd/history.h"
#include "hitd/operations.h"

namespace hitd {

// Follows the busiest counters from sample to sample.
//
// The log's tail (HIT.ACTIVE) has true increments, which SET, DEL and expiry do not disturb, but
// under load it covers only part of an interval. It then only names the counters, and their rates
// come from the change in their totals.
class RateTracker {
 public:
  // Starts a sample with the `asked` busiest counters of the last `window`. Returns the keys whose
  // contents Finish needs: those, and up to twice as many earlier ones.
  std::vector<std::string> Start(const ActiveReply& tail, size_t asked,
                                 std::chrono::milliseconds window);

  // `elapsed` is the time since the last sample's contents were read.
  void Finish(std::span<const KeyContent> contents, std::chrono::duration<double> elapsed);

  // Records a sample that failed.
  void Miss();

  // Whether the tail covered the last sample's window, so that new counters have rates too.
  bool saw_whole_window() const { return saw_whole_window_; }

  bool has_seen_hits() const { return !tracked_.empty(); }

  // Those with a rate. The busiest of the last few samples come first, which keeps rows steady.
  std::vector<WatchedCounter> Busiest(size_t limit) const;

  // Those that changed in the last sample, fastest first.
  std::vector<WatchedCounter> Moving(size_t limit) const;

 private:
  struct Tracked {
    WatchedCounter counter;
    bool total_is_fresh = false;
    std::optional<double> count_in_tail;  // Nothing if the list was cut before it.
    std::optional<double> score;
  };

  std::optional<double> RateOf(const Tracked& tracked, int64_t total, double elapsed_seconds) const;
  static void Append(Tracked& tracked, std::optional<double> rate);

  std::vector<Tracked> tracked_;  // By falling score.
  double tail_seconds_ = 0;
  bool saw_whole_window_ = false;
};

}  // namespace hitd
