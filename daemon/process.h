#pragma once

// Setting up the process, before it serves.

#include <cstddef>

#include "storage/files/data_lock.h"
#include "storage/files/file_system.h"

namespace hitd::daemon {

// Private files, no signal for a closed socket, and a heap that gives memory back.
void PrepareProcess();

// Raises the descriptor limit as far as `wanted` connections need or the system allows, and
// returns how many fit beside the store's files.
absl::StatusOr<size_t> FitConnections(size_t wanted);

// Creates the folder if need be. It waits for a tool or a daemon that is stopping, and refuses to
// wait for one that serves.
absl::StatusOr<DataLock> LockDataFolder(const Path& data_dir, const Path& socket);

}  // namespace hitd::daemon
