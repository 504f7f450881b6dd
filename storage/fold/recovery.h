#pragma once

#include "storage/files/data_folder.h"
#include "storage/log/log_check.h"
#include "storage/totals/totals.h"

namespace hitd {

// Makes an empty store, unless the folder holds one or the remains of one.
absl::Status CreateIfNew(const DataFolder& folder, Totals& totals);

// Opens the totals for reading and checks the log behind them. It changes nothing on disk.
absl::StatusOr<LogExtent> Inspect(const DataFolder& folder, Totals& totals);

// Adds the next step to an error that reports damage.
absl::Status WithRepairAdvice(const absl::Status& status, const DataFolder& folder);

}  // namespace hitd
