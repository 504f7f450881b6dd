#pragma once

#include <sys/types.h>

#include <optional>

#include "storage/files/file_system.h"

namespace hitd {

struct Owner {
  uid_t user;
  gid_t group;
};

// Whom the process must become before it touches the store: a file of root's in there would keep
// the daemon from starting. Nobody, unless root runs it on another user's. Fails unless `data_dir`
// holds a store.
absl::StatusOr<std::optional<Owner>> FindOwner(const Path& data_dir);

// For good. Files that the process makes from now on are private.
absl::Status Become(const std::optional<Owner>& owner);

// Both of the above. Returns the path to use from now on, which is "." if the owner cannot pass the
// folders above, as with a backup that root keeps.
absl::StatusOr<Path> EnterDataFolder(const Path& data_dir);

}  // namespace hitd
