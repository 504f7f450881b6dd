#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string_view>

#include "storage/clock.h"
#include "storage/key.h"

namespace hitd::daemon {

// Errors for clients that do not listen. The log is the only place where anyone can see them, yet
// a flood must neither fill the disk nor slow the loop. So all are counted, and a few are logged.
class UnansweredErrors {
 public:
  static constexpr int kLinesPerPeriod = 10;
  static constexpr Duration kPeriod = std::chrono::minutes(1);

  // What was refused, as far as that is known.
  struct Request {
    std::string_view command;
    std::span<const Key> keys;
  };

  explicit UnansweredErrors(const Clock& clock) : clock_(clock) {}

  // A transaction may hold several errors, of which `error` is the last.
  void Note(const Request& request, std::string_view error, uint64_t errors = 1);

  uint64_t count() const { return count_; }

 private:
  const Clock& clock_;
  uint64_t count_ = 0;
  Instant period_end_{};
  int lines_left_ = 0;
};

}  // namespace hitd::daemon
