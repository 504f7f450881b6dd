#include "tests/simulation/disk/fake_disk.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/core.h>

namespace hitd::simulation {
namespace {

constexpr uint64_t kPlentyBytes = uint64_t{1} << 40;

std::string NameOf(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string_view KindOf(std::string_view path) {
  if (path.ends_with(".seg")) return "a segment";
  if (path.ends_with(".sst")) return "a table file";
  if (path.find("MANIFEST") != std::string_view::npos) return "a MANIFEST";
  if (path.find("/totals/") != std::string_view::npos) return "another file of RocksDB";
  return "a directory";
}

}  // namespace

FakeDisk::FakeDisk(Random& random, Journal& journal, const Timeline& timeline, size_t sector_bytes,
                   Sabotage sabotage)
    : random_(random),
      journal_(journal),
      timeline_(timeline),
      sector_bytes_(sector_bytes),
      sabotage_(sabotage) {}

void FakeDisk::BeginProcess(const FaultPlan& plan) {
  plan_ = plan;
  crash_.reset();
  operation_count_ = 0;
  sync_count_ = 0;
  has_failed_a_sync_ = false;
  full_until_ = Instant();
}

void FakeDisk::EndProcess() {
  if (crash_) image_ = std::move(survivor_);
  image_.DropOrphans();
}

void FakeDisk::CrashNow(Crash crash, std::string_view path) {
  if (crash_) return;
  const std::string_view name = crash == Crash::kKill ? "kills" : "power cuts";
  journal_.Step(name);
  journal_.Count(name);
  crash_ = crash;
  plan_ = {};
  survivor_ = image_;
  if (crash == Crash::kKill) return;
  journal_.Count(fmt::format("power cuts during {}", journal_.activity()));
  if (!path.empty()) journal_.Count(fmt::format("power cuts on {}", KindOf(path)));
  survivor_.CutPower(random_);
}

void FakeDisk::BeginOperation(std::string_view what, std::string_view path) {
  if (++operation_count_ == plan_.crash_at_operation) CrashNow(plan_.crash, path);
  if (operation_count_ == plan_.fill_at_operation) {
    journal_.Step("the disk fills up", "leaving", plan_.room_when_full_bytes);
    journal_.Count("full disks");
    full_until_ = timeline_.Now() + plan_.full_for;
    room_bytes_ = WholeSectors(plan_.room_when_full_bytes);
  }
  if (!crash_) journal_.Step(what, path);
}

int FakeDisk::Create(const std::string& path, Handle& file) {
  BeginOperation("create", path);
  DirectoryImage* parent = ParentOf(path);
  if (parent == nullptr) return ENOENT;
  if (free_bytes() == 0 && random_.OneIn(2)) return ENOSPC;
  file = {++image_.last_node, path};
  image_.files.emplace(file.node, sector_bytes_);
  parent->Apply({.added = NameOf(path), .node = file.node});
  return 0;
}

int FakeDisk::Open(const std::string& path, Handle& file) const {
  const std::optional<NodeId> node = image_.Find(path);
  if (!node) return ENOENT;
  file = {*node, path};
  return 0;
}

const std::string& FakeDisk::Contents(const Handle& file) const {
  return image_.files.at(file.node).bytes();
}

int FakeDisk::Write(const Handle& file, uint64_t offset, std::string_view& bytes) {
  BeginOperation("write", file.path);
  FileImage& image = image_.files.at(file.node);
  uint64_t size_bytes =
      std::min<uint64_t>(bytes.size(), WholeSectors(image.allocated_bytes) + free_bytes() - offset);
  if (size_bytes == 0) {
    journal_.Count("writes that found no room");
    return ENOSPC;
  }
  if (plan_.short_writes && random_.OneIn(4)) {
    journal_.Count("short writes");
    size_bytes = random_.Between(1, size_bytes);
  }
  Allocate(image, offset + size_bytes);
  image.Write(offset, bytes.substr(0, size_bytes));
  bytes.remove_prefix(size_bytes);
  return 0;
}

int FakeDisk::Reserve(const Handle& file, uint64_t end_offset) {
  BeginOperation("reserve", file.path);
  FileImage& image = image_.files.at(file.node);
  if (end_offset > WholeSectors(image.allocated_bytes) + free_bytes()) return ENOSPC;
  Allocate(image, end_offset);
  return 0;
}

int FakeDisk::Sync(const Handle& handle, Sabotage undone_by) {
  BeginOperation("sync", handle.path);
  if (sabotage_ != Sabotage::kNone && sabotage_ == undone_by) return 0;
  const auto file = image_.files.find(handle.node);
  const bool is_file = file != image_.files.end();
  if (++sync_count_ != plan_.fail_at_sync) {
    is_file ? file->second.Sync() : image_.directories.at(handle.node).Sync();
    return 0;
  }
  journal_.Step("the sync fails");
  journal_.Count(fmt::format("failed syncs of {}", KindOf(handle.path)));
  has_failed_a_sync_ = true;
  is_file ? file->second.FailSync(random_) : image_.directories.at(handle.node).FailSync();
  return EIO;
}

int FakeDisk::MakeDirectory(const std::string& path) {
  if (image_.Find(path)) return EEXIST;
  BeginOperation("make", path);
  DirectoryImage* parent = ParentOf(path);
  if (parent == nullptr) return ENOENT;
  if (free_bytes() == 0) return ENOSPC;
  image_.directories.try_emplace(++image_.last_node);
  parent->Apply({.added = NameOf(path), .node = image_.last_node});
  return 0;
}

const DirectoryImage::Entries* FakeDisk::List(const std::string& path) const {
  const std::optional<NodeId> node = image_.Find(path);
  if (!node || !image_.directories.contains(*node)) return nullptr;
  return &image_.directories.at(*node).entries();
}

int FakeDisk::Remove(const std::string& path) {
  const std::optional<NodeId> node = image_.Find(path);
  if (!node) return ENOENT;
  const DirectoryImage::Entries* children = List(path);
  if (children != nullptr && !children->empty()) return ENOTEMPTY;
  BeginOperation("remove", path);
  if (children == nullptr) room_bytes_ += WholeSectors(image_.files.at(*node).allocated_bytes);
  ParentOf(path)->Apply({.removed = NameOf(path)});
  return 0;
}

int FakeDisk::Rename(const std::string& from, const std::string& to) {
  const std::optional<NodeId> node = image_.Find(from);
  if (!node) return ENOENT;
  if (ParentOf(from) != ParentOf(to)) return EXDEV;
  BeginOperation("rename to", to);
  ParentOf(to)->Apply({NameOf(from), NameOf(to), *node});
  return 0;
}

uint64_t FakeDisk::free_bytes() const {
  return timeline_.Now() < full_until_ ? room_bytes_ : kPlentyBytes;
}

DirectoryImage* FakeDisk::ParentOf(std::string_view path) {
  const std::optional<NodeId> node = image_.Find(path.substr(0, path.rfind('/')));
  return node ? &image_.directories.at(*node) : nullptr;
}

uint64_t FakeDisk::WholeSectors(uint64_t size_bytes) const {
  return (size_bytes + sector_bytes_ - 1) / sector_bytes_ * sector_bytes_;
}

void FakeDisk::Allocate(FileImage& file, uint64_t end_offset) {
  if (end_offset <= file.allocated_bytes) return;
  room_bytes_ -=
      std::min(room_bytes_, WholeSectors(end_offset) - WholeSectors(file.allocated_bytes));
  file.allocated_bytes = end_offset;
}

}  // namespace hitd::simulation
