#pragma once

#include "storage/files/data_folder.h"
#include "storage/maintenance/progress.h"
#include "storage/value.h"

namespace hitd {

// Marks the empty folder `destination` so that nothing takes it for a store until a backup ends.
absl::Status BeginBackup(const DataFolder& destination);

// Both copy row by row, and so check every checksum: damage is DataLoss, and never copied. They
// return what the backup holds, once it is on disk. After a failure only the mark remains.

// The caller holds the store's DataLock.
absl::StatusOr<Censuses> BackUpStore(const DataFolder& store, const DataFolder& destination,
                                     const Progress& progress);
absl::StatusOr<Censuses> BackUpCheckpoint(const DataFolder& checkpoint,
                                          const DataFolder& destination, const Progress& progress);

}  // namespace hitd
