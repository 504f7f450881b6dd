#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "storage/clock.h"
#include "storage/live/scanner.h"
#include "storage/live/trusted_time.h"

namespace hitd {

class Store;

// Deletes the keys that have expired. Readers already take them for absent; this frees their
// memory and disk, through the log like any delete. Once an expiry is due it scans the spaces that
// have any, and then rests in proportion to what it read for nothing.
class Reaper {
 public:
  Reaper(Store& store, const Scanner& scanner, const Clock& clock)
      : store_(store), scanner_(scanner), clock_(clock), time_(clock) {}

  // Returns when to call again.
  Instant Poll();

  uint64_t deleted_count() const { return deleted_count_; }

 private:
  struct Page {
    std::vector<std::string> expired;
    std::string next_name;
    bool is_last = true;
    uint64_t survivors = 0;
    int64_t earliest_expiry_ms = Keyspace::kNoExpiry;
  };

  Instant BeginPassIfDue();
  void ScanNextPage();
  void TakePage(Page& page, const absl::Status& status);
  Instant DeleteExpired();
  void EndPass(Duration rest);

  Store& store_;
  const Scanner& scanner_;
  const Clock& clock_;
  TrustedTime time_;
  Instant rested_at_{};
  bool waiting_for_job_ = false;
  uint64_t deleted_count_ = 0;

  // The pass.
  Space space_ = kSpaceCount;  // That when there is none.
  std::string next_name_;
  uint64_t sequence_ = 0;
  Duration earned_rest_{};
  Space expired_space_ = 0;
  std::vector<std::string> expired_;
};

}  // namespace hitd
