#pragma once

#include <span>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "storage/maintenance/progress.h"
#include "storage/maintenance/table_reader.h"

namespace hitd {

// Visits, in order, the newest version that can be read of each row, unless it is a deletion.
absl::Status MergeTables(
    const DataFolder& folder, std::span<const TableFile> files,
    absl::FunctionRef<absl::Status(std::string_view row, std::string_view bytes)> visit,
    const OnLostRows& on_lost, const Progress& progress);

}  // namespace hitd
