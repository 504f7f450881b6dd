#include "client/library/buffered/loss_ledger.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include <cstdio>
#include <utility>

namespace hitd::buffered {
namespace {

constexpr std::chrono::minutes kLogInterval(1);
constexpr size_t kQuotedKeyBytes = 100;

}  // namespace

LossLedger::LossLedger(std::function<void(const LostCount&)> on_loss)
    : on_loss_(std::move(on_loss)) {}

void LossLedger::RecordRefusedAdd(const char* cause) {
  const std::lock_guard lock(mutex_);
  ++refused_adds_;
  last_refusal_ = cause;
}

void LossLedger::RecordLoss(const LostCount& loss) {
  if (on_loss_) on_loss_(loss);
  const std::lock_guard lock(mutex_);
  ++lost_sums_;
  last_loss_ = absl::StrCat(
      loss.delta, " for \"", absl::CHexEscape(std::string(loss.key.substr(0, kQuotedKeyBytes))),
      "\"", loss.may_have_counted ? ", which may have counted" : "", ": ", loss.cause.message());
}

uint64_t LossLedger::reported() {
  const std::lock_guard lock(mutex_);
  return reported_;
}

absl::Status LossLedger::Report(uint64_t known) {
  const std::lock_guard lock(mutex_);
  if (total() == known) return absl::OkStatus();
  reported_ = total();
  return absl::DataLossError(Summary());
}

void LossLedger::LogNowAndThen() {
  {
    const std::lock_guard lock(mutex_);
    if (std::chrono::steady_clock::now() < next_log_) return;
  }
  LogNow();
}

void LossLedger::LogNow() {
  std::unique_lock lock(mutex_);
  if (on_loss_ || logged_ == total()) return;
  logged_ = total();
  next_log_ = std::chrono::steady_clock::now() + kLogInterval;
  const std::string summary = Summary();
  lock.unlock();
  std::fprintf(stderr, "hitd::BufferedCounter: %s\n", summary.c_str());
}

void LossLedger::FillIn(BufferedCounterStats& stats) {
  const std::lock_guard lock(mutex_);
  stats.refused_adds = refused_adds_;
  stats.lost_sums = lost_sums_;
}

std::string LossLedger::Summary() const {
  std::string summary;
  if (lost_sums_ > 0) {
    absl::StrAppend(&summary, "sums lost so far: ", lost_sums_, " (the last was ", last_loss_, ")");
  }
  if (refused_adds_ > 0) {
    absl::StrAppend(&summary, summary.empty() ? "" : "; ", "adds refused so far: ", refused_adds_,
                    " (the last because ", last_refusal_, ")");
  }
  return summary;
}

}  // namespace hitd::buffered
