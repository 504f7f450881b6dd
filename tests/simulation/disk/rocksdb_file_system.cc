#include "tests/simulation/disk/rocksdb_file_system.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include <rocksdb/file_system.h>

namespace hitd::simulation {
namespace {

using rocksdb::FileOptions;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;
using rocksdb::Slice;

// RocksDB handles each of these differently, so they match what its own file system returns.
IOStatus StatusOf(int error, const std::string& path) {
  if (error == 0) return IOStatus::OK();
  if (error == ENOENT) return IOStatus::PathNotFound(path, std::strerror(error));
  if (error != ENOSPC) return IOStatus::IOError(path, std::strerror(error));
  IOStatus status = IOStatus::NoSpace(path, std::strerror(error));
  status.SetRetryable(true);
  return status;
}

struct OpenFile {
  Slice Read(uint64_t offset, size_t size_bytes, char* scratch) const {
    const std::string& bytes = disk.Contents(handle);
    return {scratch, bytes.copy(scratch, size_bytes, std::min<uint64_t>(offset, bytes.size()))};
  }
  IOStatus Sync() const { return StatusOf(disk.Sync(handle, sync_undone_by), handle.path); }

  FakeDisk& disk;
  const Sabotage& sync_undone_by;
  FakeDisk::Handle handle;
};

class SequentialFile final : public rocksdb::FSSequentialFile {
 public:
  explicit SequentialFile(OpenFile file) : file_(std::move(file)) {}

  IOStatus Read(size_t size_bytes, const IOOptions&, Slice* result, char* scratch,
                IODebugContext*) override {
    *result = file_.Read(offset_, size_bytes, scratch);
    return Skip(result->size());
  }
  IOStatus Skip(uint64_t size_bytes) override {
    offset_ += size_bytes;
    return IOStatus::OK();
  }

 private:
  OpenFile file_;
  uint64_t offset_ = 0;
};

class RandomAccessFile final : public rocksdb::FSRandomAccessFile {
 public:
  explicit RandomAccessFile(OpenFile file) : file_(std::move(file)) {}

  IOStatus Read(uint64_t offset, size_t size_bytes, const IOOptions&, Slice* result, char* scratch,
                IODebugContext*) const override {
    *result = file_.Read(offset, size_bytes, scratch);
    return IOStatus::OK();
  }
  IOStatus Prefetch(uint64_t, size_t, const IOOptions&, IODebugContext*) override {
    return IOStatus::OK();
  }

 private:
  OpenFile file_;
};

class WritableFile final : public rocksdb::FSWritableFile {
 public:
  explicit WritableFile(OpenFile file) : file_(std::move(file)) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& data, const IOOptions&, IODebugContext*) override {
    int error = 0;
    for (std::string_view rest = data.ToStringView(); !rest.empty() && error == 0;) {
      error = file_.disk.Write(file_.handle, size_bytes(), rest);
    }
    return StatusOf(error, file_.handle.path);
  }
  IOStatus Sync(const IOOptions&, IODebugContext*) override { return file_.Sync(); }
  IOStatus Flush(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }
  uint64_t GetFileSize(const IOOptions&, IODebugContext*) override { return size_bytes(); }

 private:
  uint64_t size_bytes() const { return file_.disk.Contents(file_.handle).size(); }

  OpenFile file_;
};

class Directory final : public rocksdb::FSDirectory {
 public:
  explicit Directory(OpenFile file) : file_(std::move(file)) {}

  IOStatus Fsync(const IOOptions&, IODebugContext*) override { return file_.Sync(); }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return IOStatus::OK(); }

 private:
  OpenFile file_;
};

class FileSystem final : public rocksdb::FileSystem {
 public:
  FileSystem(FakeDisk& disk, const Sabotage& sync_undone_by)
      : disk_(disk), sync_undone_by_(sync_undone_by) {}

  const char* Name() const override { return "FakeDisk"; }

  IOStatus NewSequentialFile(const std::string& path, const FileOptions&,
                             std::unique_ptr<rocksdb::FSSequentialFile>* file,
                             IODebugContext*) override {
    return Open<SequentialFile>(path, *file);
  }
  IOStatus NewRandomAccessFile(const std::string& path, const FileOptions&,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext*) override {
    return Open<RandomAccessFile>(path, *file);
  }
  IOStatus NewWritableFile(const std::string& path, const FileOptions&,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext*) override {
    FakeDisk::Handle handle;
    const int error = disk_.Create(path, handle);
    return error == 0 ? Open<WritableFile>(path, *file) : StatusOf(error, path);
  }
  IOStatus NewDirectory(const std::string& path, const IOOptions&,
                        std::unique_ptr<rocksdb::FSDirectory>* directory,
                        IODebugContext*) override {
    return Open<Directory>(path, *directory);
  }

  IOStatus FileExists(const std::string& path, const IOOptions&, IODebugContext*) override {
    FakeDisk::Handle handle;
    return disk_.Open(path, handle) == 0 ? IOStatus::OK() : IOStatus::NotFound();
  }
  IOStatus IsDirectory(const std::string& path, const IOOptions&, bool* is_directory,
                       IODebugContext*) override {
    *is_directory = disk_.List(path) != nullptr;
    return IOStatus::OK();
  }
  IOStatus GetChildren(const std::string& path, const IOOptions&, std::vector<std::string>* names,
                       IODebugContext*) override {
    names->clear();
    const DirectoryImage::Entries* entries = disk_.List(path);
    if (entries == nullptr) return IOStatus::NotFound();
    for (const auto& [name, node] : *entries) names->push_back(name);
    return IOStatus::OK();
  }
  IOStatus GetFileSize(const std::string& path, const IOOptions&, uint64_t* size_bytes,
                       IODebugContext*) override {
    FakeDisk::Handle handle;
    const int error = disk_.Open(path, handle);
    *size_bytes = error == 0 ? disk_.Contents(handle).size() : 0;
    return StatusOf(error, path);
  }
  IOStatus GetFreeSpace(const std::string&, const IOOptions&, uint64_t* free_bytes,
                        IODebugContext*) override {
    *free_bytes = disk_.free_bytes();
    return IOStatus::OK();
  }
  IOStatus GetAbsolutePath(const std::string& path, const IOOptions&, std::string* absolute,
                           IODebugContext*) override {
    *absolute = path;
    return IOStatus::OK();
  }
  IOStatus GetFileModificationTime(const std::string&, const IOOptions&, uint64_t*,
                                   IODebugContext*) override {
    return IOStatus::NotSupported();
  }
  IOStatus GetTestDirectory(const IOOptions&, std::string*, IODebugContext*) override {
    return IOStatus::NotSupported();
  }

  IOStatus CreateDir(const std::string& path, const IOOptions&, IODebugContext*) override {
    return StatusOf(disk_.MakeDirectory(path), path);
  }
  IOStatus CreateDirIfMissing(const std::string& path, const IOOptions&, IODebugContext*) override {
    const int error = disk_.MakeDirectory(path);
    return StatusOf(error == EEXIST ? 0 : error, path);
  }
  IOStatus DeleteFile(const std::string& path, const IOOptions&, IODebugContext*) override {
    return StatusOf(disk_.Remove(path), path);
  }
  IOStatus DeleteDir(const std::string& path, const IOOptions&, IODebugContext*) override {
    return StatusOf(disk_.Remove(path), path);
  }
  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions&,
                      IODebugContext*) override {
    return StatusOf(disk_.Rename(from, to), from);
  }

  IOStatus LockFile(const std::string& path, const IOOptions&, rocksdb::FileLock** lock,
                    IODebugContext*) override {
    FakeDisk::Handle handle;
    const int error = disk_.Open(path, handle) == 0 ? 0 : disk_.Create(path, handle);
    *lock = error == 0 ? &lock_ : nullptr;
    return StatusOf(error, path);
  }
  IOStatus UnlockFile(rocksdb::FileLock*, const IOOptions&, IODebugContext*) override {
    return IOStatus::OK();
  }

 private:
  template <typename File, typename Interface>
  IOStatus Open(const std::string& path, std::unique_ptr<Interface>& opened) {
    OpenFile file{disk_, sync_undone_by_};
    const int error = disk_.Open(path, file.handle);
    if (error == 0) opened = std::make_unique<File>(std::move(file));
    return StatusOf(error, path);
  }

  FakeDisk& disk_;
  const Sabotage& sync_undone_by_;
  rocksdb::FileLock lock_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> MakeRocksDbFileSystem(FakeDisk& disk,
                                                           const Sabotage& sync_undone_by) {
  return std::make_shared<FileSystem>(disk, sync_undone_by);
}

}  // namespace hitd::simulation
