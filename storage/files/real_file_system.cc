#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include <rocksdb/env.h>

#include "storage/files/descriptor.h"
#include "storage/files/file_system.h"

namespace hitd {
namespace {

class RealAppendFile final : public AppendFile {
 public:
  RealAppendFile(Descriptor file, Path path) : file_(std::move(file)), path_(std::move(path)) {}

  absl::StatusOr<size_t> Append(std::string_view bytes) override {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file_.get(), bytes.data(), bytes.size()));
    if (written < 0) return PathError("write", path_);
    return static_cast<size_t>(written);
  }

  absl::Status Sync() override {
    return fdatasync(file_.get()) == 0 ? absl::OkStatus() : PathError("sync", path_);
  }

  absl::Status Reserve(uint64_t offset, uint64_t size_bytes) override {
    const int result =
        TEMP_FAILURE_RETRY(fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                                     static_cast<off_t>(size_bytes)));
    // Where nothing can be reserved, the caller's check of the free space has to do.
    if (result == 0 || errno == EOPNOTSUPP) return absl::OkStatus();
    return PathError("make room in", path_);
  }

 private:
  Descriptor file_;
  Path path_;
};

class RealReadFile final : public ReadFile {
 public:
  RealReadFile(Descriptor file, Path path, uint64_t size_bytes)
      : file_(std::move(file)), path_(std::move(path)), size_bytes_(size_bytes) {}

  uint64_t size_bytes() const override { return size_bytes_; }

  absl::Status Read(uint64_t offset, std::span<char> out) override {
    while (!out.empty()) {
      const ssize_t got = TEMP_FAILURE_RETRY(
          pread(file_.get(), out.data(), out.size(), static_cast<off_t>(offset)));
      if (got <= 0) return PathError("read", path_, got == 0 ? ENODATA : errno);
      out = out.subspan(got);
      offset += got;
    }
    return absl::OkStatus();
  }

 private:
  Descriptor file_;
  Path path_;
  uint64_t size_bytes_;
};

class PosixFileSystem final : public FileSystem {
 public:
  absl::StatusOr<std::unique_ptr<AppendFile>> Create(const Path& path) override {
    Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file.valid()) return PathError("create", path);
    return std::make_unique<RealAppendFile>(std::move(file), path);
  }

  absl::StatusOr<std::unique_ptr<AppendFile>> Reopen(const Path& path, uint64_t offset) override {
    Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file.valid() || lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) {
      return PathError("open", path);
    }
    return std::make_unique<RealAppendFile>(std::move(file), path);
  }

  absl::StatusOr<std::unique_ptr<ReadFile>> Open(const Path& path) override {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat info {};
    if (!file.valid() || fstat(file.get(), &info) != 0) return PathError("open", path);
    return std::make_unique<RealReadFile>(std::move(file), path, info.st_size);
  }

  absl::Status Remove(const Path& path) override {
    return unlink(path.c_str()) == 0 ? absl::OkStatus() : PathError("remove", path);
  }

  absl::Status MakeDirectory(const Path& path) override {
    if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return absl::OkStatus();
    return PathError("create", path);
  }

  absl::StatusOr<std::vector<std::string>> List(const Path& directory) override {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator it(directory, error), end; !error && it != end;
         it.increment(error)) {
      names.push_back(it->path().filename());
    }
    if (error) return PathError("list", directory, error.value());
    return names;
  }

  absl::Status SyncDirectory(const Path& path) override {
    const Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory.valid() || fsync(directory.get()) != 0) return PathError("sync", path);
    return absl::OkStatus();
  }

  absl::StatusOr<uint64_t> FreeBytes(const Path& path) override {
    struct statvfs info {};
    if (statvfs(path.c_str(), &info) != 0) return PathError("measure the free space of", path);
    return uint64_t{info.f_bavail} * info.f_frsize;
  }

  rocksdb::Env* rocksdb_env() override { return rocksdb::Env::Default(); }
};

}  // namespace

FileSystem& RealFileSystem() {
  static PosixFileSystem file_system;
  return file_system;
}

}  // namespace hitd
