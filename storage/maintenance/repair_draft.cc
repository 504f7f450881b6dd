#include "storage/maintenance/repair_draft.h"

#include <sys/stat.h>

#include <cstdio>
#include <string>
#include <system_error>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "storage/files/descriptor.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

constexpr char kNewStoreName[] = "new";

Path DraftDir(const DataFolder& store) { return store.root() / "repair-draft"; }

bool Exists(const Path& path) {
  struct stat info {};
  return lstat(path.c_str(), &info) == 0;
}

absl::Status Move(FileSystem& files, const Path& from, const Path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return PathError("move", from);
  HITD_RETURN_IF_ERROR(files.SyncDirectory(to.parent_path()));
  return files.SyncDirectory(from.parent_path());
}

// Found out after the commit, this would leave a repair that can never finish.
absl::Status CheckMovable(const Path& part) {
  struct stat info {};
  struct stat parent {};
  if (lstat(part.c_str(), &info) != 0 || stat(part.parent_path().c_str(), &parent) != 0 ||
      info.st_dev == parent.st_dev) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      fmt::format("{} is a mount point, which a repair cannot replace; copy the data folder and "
                  "repair the copy",
                  part.string()));
}

Path UnusedName(const DataFolder& store, int64_t now_ms) {
  const std::string name =
      absl::FormatTime("damaged-%Y%m%dT%H%M%SZ", absl::FromUnixMillis(now_ms), absl::UTCTimeZone());
  Path path = store.root() / name;
  for (int number = 2; Exists(path); ++number) {
    path = store.root() / fmt::format("{}-{}", name, number);
  }
  return path;
}

}  // namespace

absl::StatusOr<RepairDraft> RepairDraft::Begin(const DataFolder& store) {
  HITD_RETURN_IF_ERROR(CheckMovable(store.log_dir()));
  HITD_RETURN_IF_ERROR(CheckMovable(store.totals_dir()));
  HITD_RETURN_IF_ERROR(Discard(store));
  RepairDraft draft{{store.files(), DraftDir(store) / kNewStoreName},
                    DraftDir(store) / kReportName};
  HITD_RETURN_IF_ERROR(store.files().MakeDirectory(DraftDir(store)));
  HITD_RETURN_IF_ERROR(store.files().MakeDirectory(draft.new_store.root()));
  return draft;
}

absl::Status RepairDraft::Discard(const DataFolder& store) {
  std::error_code error;
  std::filesystem::remove_all(DraftDir(store), error);
  return error ? PathError("remove", DraftDir(store), error.value()) : absl::OkStatus();
}

absl::Status RepairDraft::Commit(const DataFolder& store) {
  HITD_ASSIGN_OR_RETURN(const auto report, store.files().Reopen(DraftDir(store) / kReportName, 0));
  HITD_RETURN_IF_ERROR(report->Sync());
  HITD_RETURN_IF_ERROR(store.files().SyncDirectory(DraftDir(store)));
  return Move(store.files(), DraftDir(store), store.unfinished_repair());
}

bool RepairDraft::IsCommitted(const DataFolder& store) { return Exists(store.unfinished_repair()); }

absl::StatusOr<Path> RepairDraft::Install(const DataFolder& store, int64_t now_ms) {
  const Path new_store = store.unfinished_repair() / kNewStoreName;
  for (const Path& part : {store.totals_dir(), store.log_dir()}) {
    if (!Exists(new_store / part.filename())) continue;
    if (Exists(part)) {
      HITD_RETURN_IF_ERROR(Move(store.files(), part, store.unfinished_repair() / part.filename()));
    }
    HITD_RETURN_IF_ERROR(Move(store.files(), new_store / part.filename(), part));
  }
  if (rmdir(new_store.c_str()) != 0 && errno != ENOENT) return PathError("remove", new_store);
  Path kept = UnusedName(store, now_ms);
  HITD_RETURN_IF_ERROR(Move(store.files(), store.unfinished_repair(), kept));
  return kept;
}

}  // namespace hitd
