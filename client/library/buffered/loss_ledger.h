#pragma once

#include <absl/status/status.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "hitd/buffered_counter.h"

namespace hitd::buffered {

// Sees to it that no count goes missing in silence. Any thread may call any method.
class LossLedger {
 public:
  explicit LossLedger(std::function<void(const LostCount&)> on_loss);

  // `cause` must be a literal.
  void RecordRefusedAdd(const char* cause);
  void RecordLoss(const LostCount& loss);

  // How many losses Report has told of. Two flushes at once each tell of the same ones.
  uint64_t reported();

  // kDataLoss if there have been more than `known`.
  absl::Status Report(uint64_t known);

  // Writes any news to standard error, unless there is an on_loss.
  void LogNowAndThen();
  void LogNow();

  void FillIn(BufferedCounterStats& stats);

 private:
  uint64_t total() const { return refused_adds_ + lost_sums_; }
  std::string Summary() const;

  const std::function<void(const LostCount&)> on_loss_;
  std::mutex mutex_;
  uint64_t refused_adds_ = 0;
  uint64_t lost_sums_ = 0;
  const char* last_refusal_ = "";
  std::string last_loss_;
  uint64_t reported_ = 0;
  uint64_t logged_ = 0;
  std::chrono::steady_clock::time_point next_log_;
};

}  // namespace hitd::buffered
