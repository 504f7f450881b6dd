#include "storage/totals/rocksdb_calls.h"

#include <utility>

#include <fmt/format.h>
#include <rocksdb/version.h>

namespace hitd {

absl::Status Translate(const rocksdb::Status& status, std::string_view action, const Path& path) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound()) {
    return absl::DataLossError(fmt::format("{} is damaged: {}", path.string(), status.ToString()));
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
