#include "storage/files/data_folder.h"

#include <algorithm>
#include <charconv>
#include <string>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {

Path DataFolder::SegmentPath(uint64_t number) const {
  return log_dir() / fmt::format("{:012}.seg", number);
}

absl::StatusOr<std::vector<std::string>> DataFolder::ListIfPresent(const Path& directory) const {
  auto names = files_->List(directory);
  if (absl::IsNotFound(names.status())) return std::vector<std::string>();
  return names;
}

absl::StatusOr<std::vector<uint64_t>> DataFolder::ListSegments() const {
  HITD_ASSIGN_OR_RETURN(const auto names, ListIfPresent(log_dir()));
  std::vector<uint64_t> numbers;
  for (const std::string& name : names) {
    uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (SegmentPath(number).filename() == name) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

absl::Status DataFolder::RemoveSegmentsBelow(uint64_t number) const {
  HITD_ASSIGN_OR_RETURN(const auto segments, ListSegments());
  if (segments.empty() || segments.front() >= number) return absl::OkStatus();
  for (const uint64_t segment : segments) {
    if (segment < number) HITD_RETURN_IF_ERROR(files_->Remove(SegmentPath(segment)));
  }
  return files_->SyncDirectory(log_dir());
}

absl::StatusOr<bool> DataFolder::HasTotalsFiles() const {
  HITD_ASSIGN_OR_RETURN(const auto names, ListIfPresent(totals_dir()));
  return std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".sst"); });
}

absl::Status DataFolder::CheckFinished() const {
  HITD_ASSIGN_OR_RETURN(const auto names, ListIfPresent(root_));
  for (const std::string& name : names) {
    if (root_ / name == unfinished_backup()) {
      return absl::FailedPreconditionError(fmt::format(
          "{} is a backup that did not finish; remove it and use another backup", root_.string()));
    }
    if (root_ / name == unfinished_repair()) {
      return absl::FailedPreconditionError(fmt::format(
          "a repair of {0} did not finish; complete it with: hit-admin repair --data-dir {0}",
          root_.string()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> DataFolder::HoldsData() const {
  if (absl::IsFailedPrecondition(CheckFinished())) return true;
  HITD_ASSIGN_OR_RETURN(const auto segments, ListSegments());
  return segments.empty() ? HasTotalsFiles() : true;
}

}  // namespace hitd
