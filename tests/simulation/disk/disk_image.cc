#include "tests/simulation/disk/disk_image.h"

#include <algorithm>
#include <utility>

namespace hitd::simulation {
namespace {

void Overwrite(std::string& target, size_t offset, std::string_view bytes) {
  target.resize(std::max(target.size(), offset + bytes.size()));
  std::ranges::copy(bytes, target.data() + offset);
}

void ApplyTo(DirectoryImage::Entries& entries, const DirectoryImage::Change& change) {
  entries.erase(change.removed);
  if (!change.added.empty()) entries[change.added] = change.node;
}

}  // namespace

void FileImage::Write(size_t offset, std::string_view bytes) {
  Overwrite(cached_, offset, bytes);
  const size_t begin = offset / sector_bytes_ * sector_bytes_;
  const size_t end = (offset + bytes.size() + sector_bytes_ - 1) / sector_bytes_ * sector_bytes_;
  dirty_.push_back({begin, cached_.substr(begin, end - begin)});
}

void FileImage::Sync() {
  for (const DirtyRun& run : std::exchange(dirty_, {})) Overwrite(durable_, run.offset, run.bytes);
  synced_size_ = cached_.size();
}

void FileImage::FailSync(Random& random) {
  if (random.OneIn(4)) WriteBackSome(random);
  dirty_.clear();
}

void FileImage::CutPower(Random& random) {
  WriteBackSome(random);
  const size_t torn_size = random.Between(synced_size_, cached_.size());
  synced_size_ = random.Pick({synced_size_, torn_size, cached_.size(), cached_.size()});
  durable_.resize(synced_size_);
  cached_ = durable_;
  dirty_.clear();
}

void FileImage::WriteBackSome(Random& random) {
  const uint64_t eighths = random.Pick({0, 4, 4, 7, 8});
  // Its own generator, so that a file's length does not shift the draws that follow.
  Random sectors(random.Next());
  for (const DirtyRun& run : dirty_) {
    for (size_t at = 0; at < run.bytes.size(); at += sector_bytes_) {
      if (sectors.Below(8) >= eighths) continue;
      Overwrite(durable_, run.offset + at, std::string_view(run.bytes).substr(at, sector_bytes_));
    }
  }
}

bool DirectoryImage::MayHold(NodeId node) const {
  return std::ranges::count(durable_, node, &Entries::value_type::second) > 0 ||
         std::ranges::count(unsynced_, node, &Change::node) > 0;
}

void DirectoryImage::Apply(Change change) {
  ApplyTo(cached_, change);
  unsynced_.push_back(std::move(change));
  dirty_ = true;
}

void DirectoryImage::Sync() {
  if (!std::exchange(dirty_, false)) return;
  durable_ = cached_;
  unsynced_.clear();
}

void DirectoryImage::CutPower(Random& random) {
  for (const Change& change : std::exchange(unsynced_, {})) {
    if (random.OneIn(2)) ApplyTo(durable_, change);
  }
  cached_ = durable_;
}

std::optional<NodeId> DiskImage::Find(std::string_view path) const {
  NodeId node = kRoot;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name.empty()) continue;
    if (!directories.contains(node)) return std::nullopt;
    const DirectoryImage::Entries& entries = directories.at(node).entries();
    const auto entry = entries.find(name);
    if (entry == entries.end()) return std::nullopt;
    node = entry->second;
  }
  return node;
}

void DiskImage::DropOrphans() {
  std::erase_if(files, [this](const auto& file) {
    return std::ranges::none_of(
        directories, [&](const auto& directory) { return directory.second.MayHold(file.first); });
  });
}

void DiskImage::CutPower(Random& random) {
  for (auto& [node, directory] : directories) directory.CutPower(random);
  DropOrphans();
  for (auto& [node, file] : files) {
    file.CutPower(random);
    file.allocated_bytes = file.bytes().size();
  }
}

}  // namespace hitd::simulation
