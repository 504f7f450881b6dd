#pragma once

#include <string>
#include <variant>

#include "client/library/client.h"
#include "storage/files/data_lock.h"
#include "storage/files/file_system.h"

namespace hitd {

// Fails unless `data_dir` holds a store. If root runs the tool, the process becomes the store's
// owner for good: a file of root's in there would keep the daemon from starting.
absl::Status EnterDataFolder(const Path& data_dir);

// Either the folder itself, or the daemon that has it.
using DataAccess = std::variant<DataLock, Client>;

// Waits for other tools, and for a daemon that is starting or stopping.
absl::StatusOr<DataAccess> ReachData(const Path& data_dir, const std::string& program);

}  // namespace hitd
