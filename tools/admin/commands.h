// The subcommands of hit-admin. Each prints its result on stdout.

#pragma once

#include "storage/files/file_system.h"

namespace hitd::admin {

inline constexpr char kProgram[] = "hit-admin";

absl::Status Backup(const Path& data_dir, const Path& destination);
// Returns whether the store is sound.
absl::StatusOr<bool> Verify(const Path& data_dir);
absl::Status DumpLog(const Path& data_dir, bool as_json);
absl::Status Repair(const Path& data_dir);

}  // namespace hitd::admin
