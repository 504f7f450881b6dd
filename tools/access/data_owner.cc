#include "tools/access/data_owner.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/format.h>

#include "storage/files/data_folder.h"
#include "storage/files/descriptor.h"
#include "storage/status_macros.h"

namespace hitd {

absl::StatusOr<std::optional<Owner>> FindOwner(const Path& data_dir) {
  if (data_dir.empty()) return absl::InvalidArgumentError("no data folder; give --data-dir");
  const DataFolder folder(RealFileSystem(), data_dir);
  HITD_ASSIGN_OR_RETURN(const bool holds_data, folder.HoldsData());
  if (!holds_data) {
    return absl::NotFoundError(fmt::format(
        "{} holds no hitd data; give the --data-dir that hitd runs with", data_dir.string()));
  }
  if (geteuid() != 0) return std::nullopt;
  // The daemon's user made these, whoever made the folder around them. A link is not followed:
  // one that the user made must not keep the tool running as root.
  for (const Path& part : {folder.log_dir(), folder.totals_dir(), folder.unfinished_repair()}) {
    struct stat info {};
    if (lstat(part.c_str(), &info) == 0 && info.st_uid != 0) return Owner{info.st_uid, info.st_gid};
  }
  return std::nullopt;
}

absl::Status Become(const std::optional<Owner>& owner) {
  umask(077);
  if (!owner ||
      (setgroups(0, nullptr) == 0 && setgid(owner->group) == 0 && setuid(owner->user) == 0)) {
    return absl::OkStatus();
  }
  const int error = errno;
  return absl::ErrnoToStatus(error,
                             fmt::format("cannot become user {}, who owns the data", owner->user));
}

absl::StatusOr<Path> EnterDataFolder(const Path& data_dir) {
  HITD_ASSIGN_OR_RETURN(const std::optional<Owner> owner, FindOwner(data_dir));
  const Descriptor folder(open(data_dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  HITD_RETURN_IF_ERROR(Become(owner));
  if (access(data_dir.c_str(), X_OK) == 0) return data_dir;
  if (fchdir(folder.get()) != 0) return PathError("enter", data_dir);
  return ".";
}

}  // namespace hitd
