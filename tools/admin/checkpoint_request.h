#pragma once

#include <string>

#include "hitd/client.h"
#include "storage/files/checkpoint.h"

namespace hitd::admin {

// Holds the checkpoint itself, so that it outlasts a daemon that stops. It has every write that
// was acknowledged before the call. Damage that the daemon meets is DataLoss.
absl::StatusOr<Checkpoint> RequestCheckpoint(const DataFolder& store, Client& daemon);

// A checkpoint's files are links to the store's, so a message names those instead.
std::string NamingStoreFiles(const std::string& message, const Checkpoint& checkpoint,
                             const DataFolder& store);

}  // namespace hitd::admin
