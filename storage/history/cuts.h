#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "storage/history/catalog.h"
#include "storage/totals/totals.h"

namespace hitd {

// Takes a counter's buckets from `from` on out of history that is already stored.
struct Cut {
  std::string_view name;
  Minute from = kFirstMinute;
  std::vector<Minute> taken_back;  // The buckets that it found, unless it is of all history.
};

// Rewrites those blocks of the run that `cuts`, in the order of their names, change. It calls
// `on_growth` whenever it has added to the batch.
absl::Status ApplyCuts(const TotalsReader& reader, std::span<Cut* const> cuts, Run& run,
                       TotalsBatch& batch, absl::FunctionRef<absl::Status()> on_growth);

}  // namespace hitd
