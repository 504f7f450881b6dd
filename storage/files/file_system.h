#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

namespace rocksdb {
class Env;
}

namespace hitd {

using Path = std::filesystem::path;

// Its three calls may run at once, on different threads.
class AppendFile {
 public:
  virtual ~AppendFile() = default;

  // Returns how many bytes it took, which may be fewer than it was given.
  virtual absl::StatusOr<size_t> Append(std::string_view bytes) = 0;
  // After a failure, what was appended since the last success may never reach the disk, whatever
  // later syncs and reads say.
  virtual absl::Status Sync() = 0;
  // Claims disk space for that range without changing the file's size.
  virtual absl::Status Reserve(uint64_t offset, uint64_t size_bytes) = 0;
};

class ReadFile {
 public:
  virtual ~ReadFile() = default;

  virtual uint64_t size_bytes() const = 0;  // When it was opened.
  // Fills `out`, which must lie within the file.
  virtual absl::Status Read(uint64_t offset, std::span<char> out) = 0;
};

// The one seam between the store and the disk. A missing path gives NotFound. Any thread may call.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // The path must not exist.
  virtual absl::StatusOr<std::unique_ptr<AppendFile>> Create(const Path& path) = 0;
  // For recovery alone: writes go over what the file holds, from `offset` on.
  virtual absl::StatusOr<std::unique_ptr<AppendFile>> Reopen(const Path& path, uint64_t offset) = 0;
  virtual absl::StatusOr<std::unique_ptr<ReadFile>> Open(const Path& path) = 0;
  virtual absl::Status Remove(const Path& path) = 0;

  // Succeeds if it is there already. The parent must exist.
  virtual absl::Status MakeDirectory(const Path& path) = 0;
  virtual absl::StatusOr<std::vector<std::string>> List(const Path& directory) = 0;
  virtual absl::Status SyncDirectory(const Path& path) = 0;
  virtual absl::StatusOr<uint64_t> FreeBytes(const Path& path) = 0;

  // RocksDB's view of the same disk.
  virtual rocksdb::Env* rocksdb_env() = 0;
};

FileSystem& RealFileSystem();

}  // namespace hitd
