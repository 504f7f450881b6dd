#pragma once

#include "storage/files/data_folder.h"
#include "storage/log/log_check.h"
#include "storage/totals/totals.h"

namespace hitd {

// Makes an empty store, unless the folder holds one or the remains of one.
absl::Status CreateIfNew(const DataFolder& folder, Totals& totals);

// Opens the totals for reading and checks the log behind them. It changes nothing on disk. A
// creation that was cut short is NotFound, and not damage.
absl::StatusOr<LogExtent> Inspect(const DataFolder& folder, Totals& totals);

// Call it after Inspect() and before the log is first written. A crash at the end of the creation
// can leave the totals' first state readable from the kernel's cache and yet on no disk. Any later
// state may be lost, since the log behind it stays until the totals are opened for writing.
absl::Status SettleCreation(Totals& totals, const LogExtent& extent);

// Adds the next step to an error that reports damage.
absl::Status WithRepairAdvice(const absl::Status& status, const DataFolder& folder);

}  // namespace hitd
