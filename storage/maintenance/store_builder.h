#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "storage/maintenance/progress.h"
#include "storage/maintenance/row_scan.h"
#include "storage/table/memory_table.h"
#include "storage/totals/totals.h"

namespace hitd {

// Writes a new store into an empty folder, for a backup or a repair. It gets an identity of its
// own, so that no segment of the store that it comes from can ever pass for one of its own.
class StoreBuilder {
 public:
  // How much is written at a time, which bounds the memory.
  static constexpr size_t kStepBytes = size_t{16} << 20;

  explicit StoreBuilder(const DataFolder& folder)
      : folder_(folder), totals_(folder, kToolCacheBytes) {}

  absl::Status Start();

  // What is added later wins. Rows are quickest in their order.
  absl::Status AddRow(std::string_view row, const Value& value);
  absl::Status CommitRows();
  absl::Status AddChanges(const MemoryTable& changes);
  // What has been committed or added as changes.
  const Totals& totals() const { return totals_; }

  // Reads the rows back to count them, and returns once the store is whole and on disk. Its frames
  // will go on from `last_sequence`.
  absl::StatusOr<Censuses> Finish(uint64_t last_sequence, const Progress& progress);

 private:
  DataFolder folder_;
  Totals totals_;
  // An empty first segment would make this pass for a new store if its totals went missing.
  TotalsState state_{RandomStoreId(), LogPosition::StartOf(2, 0)};
  std::optional<TotalsBatch> rows_;
  size_t row_bytes_ = 0;
};

}  // namespace hitd
