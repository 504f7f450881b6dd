#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "storage/maintenance/log_walk.h"
#include "storage/maintenance/progress.h"
#include "storage/maintenance/table_files.h"
#include "storage/totals/totals.h"

namespace hitd {

// Reads everything and changes nothing. Damage is counted and told to `say`; a call fails only if
// it could not look.
class Verifier {
 public:
  using Say = std::function<void(const std::string& line)>;

  struct Summary {
    uint64_t problems = 0;
    uint64_t keys = 0;  // In the totals.
    uint64_t table_bytes = 0;
    uint64_t frames = 0;
  };

  Verifier(Say say, Progress progress) : say_(std::move(say)), progress_(std::move(progress)) {}

  // The caller holds the store's DataLock.
  absl::Status VerifyStore(const DataFolder& store);

  // The two halves of a store that a daemon has open.
  absl::Status VerifyLiveLog(const DataFolder& store);
  absl::Status VerifyCheckpoint(const DataFolder& checkpoint);

  // Counts and tells DataLoss, and returns any other error.
  absl::Status Note(const absl::Status& status);

  const Summary& summary() const { return summary_; }

 private:
  class LogJudge;

  absl::Status VerifyTotals(const DataFolder& folder, const Totals& totals,
                            const absl::Status& opened);
  absl::Status VerifyTable(const DataFolder& folder, const TableFile& file);
  absl::Status VerifyCensuses(const DataFolder& folder, const Totals& totals);
  absl::Status VerifyLog(const DataFolder& store, const std::optional<TotalsState>& state,
                         bool is_live);
  void Damage(const std::string& problem);

  Say say_;
  Progress progress_;
  Summary summary_;
};

}  // namespace hitd
