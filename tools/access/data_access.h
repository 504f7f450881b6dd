#pragma once

#include <string>

#include <absl/functional/function_ref.h>

#include "hitd/client.h"
#include "storage/files/file_system.h"

namespace hitd {

// Runs `alone` with the folder's DataLock, or `through_daemon` if a daemon has it. It waits for
// other tools, and for a daemon that is starting or stopping. If `through_daemon` fails as a Client
// does whose daemon has gone, the job goes to whoever has the folder next.
absl::Status WithData(const Path& data_dir, const std::string& program,
                      absl::FunctionRef<absl::Status()> alone,
                      absl::FunctionRef<absl::Status(Client&)> through_daemon);

}  // namespace hitd
