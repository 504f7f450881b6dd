#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>

namespace hitd::bench {

// A new private folder that is removed, with all in it, along with this object.
class Scratch {
 public:
  static absl::StatusOr<std::unique_ptr<Scratch>> Create(const std::filesystem::path& parent);

  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit Scratch(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

// Whether the folder's file system is memory, where a sync costs nothing.
bool IsInMemory(const std::filesystem::path& folder);

}  // namespace hitd::bench
