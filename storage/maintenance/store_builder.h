#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "storage/fold/change_set.h"
#include "storage/maintenance/progress.h"
#include "storage/maintenance/row_scan.h"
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
  // Comes before the blocks.
  void SetCatalog(Catalog catalog) { state_.history = std::move(catalog); }
  const Catalog& catalog() const { return state_.history; }
  // One of no run in the catalog is left out.
  absl::Status AddBlock(std::string_view row, std::string_view bytes);
  absl::Status CommitRows();
  std::unique_ptr<ChangeSet> NewChanges() const {
    return std::make_unique<ChangeSet>(catalog().rules.settings);
  }
  absl::Status AddChanges(std::unique_ptr<ChangeSet> changes, uint64_t last_sequence);
  // What has been committed or added as changes.
  const Totals& totals() const { return totals_; }

  // Reads the rows back to count them, and returns once the store is whole and on disk. Its frames
  // will go on from `last_sequence`.
  absl::StatusOr<Censuses> Finish(uint64_t last_sequence, const Progress& progress);

 private:
  absl::Status NoteRow(size_t size_bytes);

  DataFolder folder_;
  Totals totals_;
  // An empty first segment would make this pass for a new store if its totals went missing.
  TotalsState state_{RandomStoreId(), LogPosition::StartOf(2, 0)};
  TotalsBatch rows_;
  size_t row_bytes_ = 0;
};

}  // namespace hitd
