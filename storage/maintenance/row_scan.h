#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "storage/maintenance/progress.h"
#include "storage/totals/totals.h"

namespace hitd {

// RocksDB's cache in a tool, which reads each block once.
inline constexpr size_t kToolCacheBytes = size_t{8} << 20;

// Totals::OpenForReading(), and DataLoss if there is no state.
absl::Status OpenCheckpoint(const DataFolder& checkpoint, Totals& totals);

// Totals::Scan() over every row, telling `progress` of it as `stage`.
absl::Status ScanRows(const Totals& totals, std::string_view stage, const Progress& progress,
                      Totals::Visit visit);

// What the rows really hold.
absl::StatusOr<Censuses> CountRows(const Totals& totals, const Progress& progress);

uint64_t KeyCount(const Censuses& censuses);

}  // namespace hitd
