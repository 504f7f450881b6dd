#pragma once

#include <absl/functional/function_ref.h>

#include "storage/files/data_folder.h"
#include "storage/log/format.h"

namespace hitd {

// Visits the frames from `position` on, and moves it along, for as long as `more` says so. Each
// of them must be there and intact. If `visit` reports InvalidArgument, its frame is called
// damaged.
absl::Status WalkFrames(const DataFolder& folder, const StoreId& store_id, LogPosition& position,
                        absl::FunctionRef<bool()> more,
                        absl::FunctionRef<absl::Status(const Frame&)> visit);

inline absl::Status MalformedRecord() {
  return absl::InvalidArgumentError("a record is malformed");
}

}  // namespace hitd
