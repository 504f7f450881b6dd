#include "storage/files/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>
#include <system_error>
#include <vector>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {
namespace {

absl::StatusOr<Descriptor> Lock(const Path& path, int kind) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat info {};
  if (!folder.valid() || flock(folder.get(), kind | LOCK_NB) != 0 ||
      fstat(folder.get(), &info) != 0) {
    return PathError("hold", path);
  }
  if (info.st_nlink == 0) return PathError("hold", path, ENOENT);
  return folder;
}

}  // namespace

absl::StatusOr<Checkpoint> Checkpoint::Create(const DataFolder& store) {
  Sweep(store);
  HITD_RETURN_IF_ERROR(store.files().MakeDirectory(store.checkpoints_dir()));
  HITD_ASSIGN_OR_RETURN(const auto held, store.files().List(store.checkpoints_dir()));
  if (held.size() >= kMaxHeld) {
    return absl::ResourceExhaustedError(fmt::format(
        "{} checkpoints are in use, which is the limit; try again when a backup has ended",
        kMaxHeld));
  }
  std::string path = store.checkpoints_dir() / "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) return PathError("create", path);
  return Hold(store, Path(path).filename());
}

void Checkpoint::Sweep(const DataFolder& store) {
  const auto names = store.files().List(store.checkpoints_dir());
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    const Path path = store.checkpoints_dir() / name;
    if (absl::StatusOr<Descriptor> alone = Lock(path, LOCK_EX); alone.ok()) {
      Checkpoint(DataFolder(store.files(), path), *std::move(alone)).Remove();
    }
  }
}

absl::StatusOr<Checkpoint> Checkpoint::Hold(const DataFolder& store, const std::string& name) {
  if (name.empty() || name.find_first_of("./") != std::string::npos) {
    return absl::InvalidArgumentError(fmt::format("'{}' is not the name of a checkpoint", name));
  }
  const Path path = store.checkpoints_dir() / name;
  HITD_ASSIGN_OR_RETURN(Descriptor lock, Lock(path, LOCK_SH));
  return Checkpoint(DataFolder(store.files(), path), std::move(lock));
}

void Checkpoint::Remove() const {
  std::error_code left_for_the_next_sweep;
  std::filesystem::remove_all(folder_.root(), left_for_the_next_sweep);
}

}  // namespace hitd
