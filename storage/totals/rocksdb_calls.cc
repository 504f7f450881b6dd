#include "storage/totals/rocksdb_calls.h"

#include <string>
#include <utility>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <rocksdb/version.h>

namespace hitd {

absl::Status Translate(const rocksdb::Status& status, std::string_view action, const Path& path) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound()) {
    // For a missing table it goes on to try LevelDB's suffix, and then reports that name.
    const std::string cause = absl::StrReplaceAll(status.ToString(), {{".ldb:", ".sst:"}});
    return absl::DataLossError(fmt::format("{} is damaged: {}", path.string(), cause));
  }
  return absl::UnavailableError(
      fmt::format("cannot {} {}: {}", action, path.string(), status.ToString()));
}

rocksdb::Status OpenDatabase(const rocksdb::Options& options, const Path& path, bool writable,
                             std::unique_ptr<rocksdb::DB>& db) {
#if ROCKSDB_MAJOR >= 10
  std::unique_ptr<rocksdb::DB> opened;
#else
  rocksdb::DB* opened = nullptr;
#endif
  rocksdb::Status status = writable ? rocksdb::DB::Open(options, path, &opened)
                                    : rocksdb::DB::OpenForReadOnly(options, path, &opened);
  db = std::unique_ptr<rocksdb::DB>(std::exchange(opened, nullptr));
  return status;
}

}  // namespace hitd
