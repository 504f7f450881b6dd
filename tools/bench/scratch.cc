#include "tools/bench/scratch.h"

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <cstdlib>
#include <string>

namespace hitd::bench {

absl::StatusOr<std::unique_ptr<Scratch>> Scratch::Create(const std::filesystem::path& parent) {
  // Absolute, because Redis changes its working directory.
  std::string path = std::filesystem::absolute(parent / "hit-bench-XXXXXX");
  if (mkdtemp(path.data()) == nullptr) {
    return absl::ErrnoToStatus(errno, "cannot make a scratch folder in " + parent.string());
  }
  return std::unique_ptr<Scratch>(new Scratch(path));
}

Scratch::~Scratch() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
  if (error)
    fmt::print(stderr, "hit-bench: cannot remove {}: {}\n", path_.c_str(), error.message());
}

bool IsInMemory(const std::filesystem::path& folder) {
  struct statfs info {};
  return statfs(folder.c_str(), &info) == 0 &&
         (info.f_type == TMPFS_MAGIC || info.f_type == RAMFS_MAGIC);
}

}  // namespace hitd::bench
