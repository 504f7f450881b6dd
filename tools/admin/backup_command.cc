#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "client/terminal/quantities.h"
#include "storage/fold/recovery.h"
#include "storage/maintenance/backup.h"
#include "storage/maintenance/row_scan.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"
#include "tools/access/data_owner.h"
#include "tools/admin/checkpoint_request.h"
#include "tools/admin/commands.h"
#include "tools/admin/console.h"

namespace hitd::admin {
namespace {

bool IsWithin(const Path& path, const Path& folder) {
  const Path outer = std::filesystem::weakly_canonical(folder);
  return std::ranges::mismatch(outer, std::filesystem::weakly_canonical(path)).in1 == outer.end();
}

// Makes `path` the working folder, and hands it to the owner of the store. From there the owner can
// write the backup even below a folder that only root may enter.
absl::StatusOr<DataFolder> EnterDestination(const Path& path, const std::optional<Owner>& owner) {
  FileSystem& files = RealFileSystem();
  HITD_RETURN_IF_ERROR(files.MakeDirectory(path));
  // Not through a link, or whoever can plant one would be given any empty folder.
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!folder.valid() || fchdir(folder.get()) != 0) return PathError("enter", path);
  HITD_ASSIGN_OR_RETURN(const auto names, files.List("."));
  if (!names.empty()) return absl::AlreadyExistsError("it is not empty; give a new folder");

  DataFolder destination(files, ".");
  HITD_RETURN_IF_ERROR(BeginBackup(destination));
  HITD_RETURN_IF_ERROR(files.SyncDirectory(".."));
  if (fchmod(folder.get(), 0700) != 0) return PathError("keep others out of", path);
  if (owner && fchown(folder.get(), owner->user, owner->group) != 0) {
    return PathError("give the store's owner", path);
  }
  return destination;
}

absl::StatusOr<Censuses> Copy(const DataFolder& store, const DataFolder& destination,
                              const Progress& progress) {
  absl::StatusOr<Censuses> copied;
  const auto alone = [&] {
    copied = BackUpStore(store, destination, progress);
    return copied.status();
  };
  std::optional<Checkpoint> checkpoint;
  const auto through_daemon = [&](Client& daemon) {
    HITD_ASSIGN_OR_RETURN(checkpoint, RequestCheckpoint(store, daemon));
    return absl::OkStatus();
  };
  HITD_RETURN_IF_ERROR(WithData(store.root(), kProgram, alone, through_daemon));
  if (!checkpoint) return copied;

  copied = BackUpCheckpoint(checkpoint->folder(), destination, progress);
  checkpoint->Remove();
  if (copied.ok()) return copied;
  return absl::Status(copied.status().code(),
                      NamingStoreFiles(std::string(copied.status().message()), *checkpoint, store));
}

absl::StatusOr<Censuses> BackUpTo(const DataFolder& store, const Path& path,
                                  const Progress& progress) {
  HITD_ASSIGN_OR_RETURN(const std::optional<Owner> owner, FindOwner(store.root()));
  if (IsWithin(path, store.root())) {
    return absl::InvalidArgumentError("it is inside the data folder; give a folder elsewhere");
  }
  HITD_ASSIGN_OR_RETURN(const DataFolder destination, EnterDestination(path, owner));
  HITD_RETURN_IF_ERROR(Become(owner));
  return Copy(store, destination, progress);
}

}  // namespace

absl::Status Backup(const Path& data_dir, const Path& destination) {
  const DataFolder store(RealFileSystem(), data_dir);
  Console console;
  const absl::StatusOr<Censuses> copied = BackUpTo(store, destination, console.progress());
  if (!copied.ok()) {
    const absl::Status cause = WithRepairAdvice(copied.status(), store);
    return {cause.code(), fmt::format("cannot back up to {}: {}", destination.string(),
                                      std::string(cause.message()))};
  }
  console.Say(fmt::format("backed up {} to {}",
                          FormatCount(static_cast<int64_t>(KeyCount(*copied)), "key"),
                          destination.string()));
  return absl::OkStatus();
}

}  // namespace hitd::admin
