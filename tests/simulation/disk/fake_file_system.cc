#include "tests/simulation/disk/fake_file_system.h"

#include <cerrno>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "storage/log/format.h"
#include "storage/status_macros.h"
#include "tests/simulation/disk/rocksdb_env.h"

namespace hitd::simulation {
namespace {

absl::Status StatusOf(int error, std::string_view action, const std::string& path) {
  if (error == 0) return absl::OkStatus();
  return {error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          fmt::format("cannot {} {}: {}", action, path, std::strerror(error))};
}

class Reader final : public ReadFile {
 public:
  Reader(const FakeDisk& disk, FakeDisk::Handle file)
      : disk_(disk), file_(std::move(file)), size_bytes_(disk.Contents(file_).size()) {}

  uint64_t size_bytes() const override { return size_bytes_; }

  absl::Status Read(uint64_t offset, std::span<char> out) override {
    if (offset + out.size() > size_bytes_) return StatusOf(ENODATA, "read", file_.path);
    disk_.Contents(file_).copy(out.data(), out.size(), offset);
    return absl::OkStatus();
  }

 private:
  const FakeDisk& disk_;
  FakeDisk::Handle file_;
  uint64_t size_bytes_;
};

}  // namespace

class FakeFileSystem::Segment final : public AppendFile {
 public:
  Segment(FakeFileSystem& files, FakeDisk::Handle file, uint64_t offset)
      : files_(files), file_(std::move(file)), offset_(offset) {}

  absl::StatusOr<size_t> Append(std::string_view bytes) override {
    std::string_view rest = bytes;
    HITD_RETURN_IF_ERROR(StatusOf(files_.disk_.Write(file_, offset_, rest), "write", file_.path));
    offset_ += bytes.size() - rest.size();
    return bytes.size() - rest.size();
  }

  absl::Status Sync() override {
    const Sabotage undone_by = SabotageOfNextSync();
    if (undone_by == Sabotage::kFrameSync) {
      files_.journal_.Count(fmt::format("frame syncs in {}", files_.journal_.activity()));
    }
    synced_offset_ = offset_;
    files_.SpendSyncTime();
    return StatusOf(files_.disk_.Sync(file_, undone_by), "sync", file_.path);
  }

  absl::Status Reserve(uint64_t offset, uint64_t size_bytes) override {
    return StatusOf(files_.disk_.Reserve(file_, offset + size_bytes), "make room in", file_.path);
  }

 private:
  // The first sync is of the segment's header, or of what recovery wrote again. Only an end marker
  // is as short as a frame's header.
  Sabotage SabotageOfNextSync() const {
    if (!synced_offset_ || offset_ == *synced_offset_) return Sabotage::kNone;
    return offset_ - *synced_offset_ == Frame::kHeaderBytes ? Sabotage::kSealSync
                                                            : Sabotage::kFrameSync;
  }

  FakeFileSystem& files_;
  FakeDisk::Handle file_;
  uint64_t offset_;
  std::optional<uint64_t> synced_offset_;
};

FakeFileSystem::FakeFileSystem(FakeDisk& disk, Timeline& timeline, Random& random, Journal& journal)
    : disk_(disk),
      timeline_(timeline),
      random_(random),
      journal_(journal),
      env_(MakeRocksDbEnv(disk, timeline, random, journal)) {}

absl::StatusOr<std::unique_ptr<AppendFile>> FakeFileSystem::Create(const Path& path) {
  FakeDisk::Handle file;
  const int error = disk_.Open(path, file) == 0 ? EEXIST : disk_.Create(path, file);
  HITD_RETURN_IF_ERROR(StatusOf(error, "create", path));
  created_segment_ = true;
  return std::make_unique<Segment>(*this, std::move(file), 0);
}

absl::StatusOr<std::unique_ptr<AppendFile>> FakeFileSystem::Reopen(const Path& path,
                                                                   uint64_t offset) {
  FakeDisk::Handle file;
  HITD_RETURN_IF_ERROR(StatusOf(disk_.Open(path, file), "open", path));
  return std::make_unique<Segment>(*this, std::move(file), offset);
}

absl::StatusOr<std::unique_ptr<ReadFile>> FakeFileSystem::Open(const Path& path) {
  FakeDisk::Handle file;
  HITD_RETURN_IF_ERROR(StatusOf(disk_.Open(path, file), "open", path));
  return std::make_unique<Reader>(disk_, std::move(file));
}

absl::Status FakeFileSystem::Remove(const Path& path) {
  created_segment_ = false;
  return StatusOf(disk_.Remove(path), "remove", path);
}

absl::Status FakeFileSystem::MakeDirectory(const Path& path) {
  const int error = disk_.MakeDirectory(path);
  return StatusOf(error == EEXIST ? 0 : error, "create", path);
}

absl::StatusOr<std::vector<std::string>> FakeFileSystem::List(const Path& directory) {
  const DirectoryImage::Entries* entries = disk_.List(directory);
  if (entries == nullptr) return StatusOf(ENOENT, "list", directory);
  std::vector<std::string> names;
  for (const auto& [name, node] : *entries) names.push_back(name);
  return names;
}

absl::Status FakeFileSystem::SyncDirectory(const Path& path) {
  FakeDisk::Handle directory;
  HITD_RETURN_IF_ERROR(StatusOf(disk_.Open(path, directory), "sync", path));
  const bool after_create = std::exchange(created_segment_, false) && path.filename() == "log";
  return StatusOf(
      disk_.Sync(directory, after_create ? Sabotage::kSegmentDirectorySync : Sabotage::kNone),
      "sync", path);
}

absl::StatusOr<uint64_t> FakeFileSystem::FreeBytes(const Path& /*path*/) {
  return disk_.free_bytes();
}

void FakeFileSystem::SpendSyncTime() {
  constexpr Duration kQuickSyncTime = std::chrono::microseconds(200);
  constexpr Duration kSlowSyncTime = std::chrono::milliseconds(3);
  if (random_.OneIn(slow_spell_ ? 8 : 40)) slow_spell_ = !slow_spell_;
  timeline_.Spend(slow_spell_ ? kSlowSyncTime : kQuickSyncTime);
}

}  // namespace hitd::simulation
