#pragma once

#include "storage/clock.h"
#include "storage/files/data_folder.h"
#include "storage/memory_plan.h"

namespace hitd {

// Folds the whole log of a store that no daemon has open. With nothing to fold, it writes nothing.
absl::Status CompactOffline(const DataFolder& folder, const Clock& clock, const MemoryPlan& memory);

}  // namespace hitd
