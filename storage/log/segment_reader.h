#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "storage/files/data_folder.h"
#include "storage/files/read_window.h"
#include "storage/log/format.h"

namespace hitd {

// DataLoss, in the words "<file> is damaged at offset <n>: <problem>".
absl::Status LogDamage(const Path& file, uint64_t offset, std::string_view problem);

// Reads the intact frames of one segment, and leaves it to the caller to judge the gaps. A frame
// borrows from the reader until the next call.
class SegmentReader {
 public:
  // The segment's own header, if it is intact.
  static absl::StatusOr<std::optional<SegmentHeader>> ReadHeader(const DataFolder& folder,
                                                                 uint64_t number);

  // Needs no intact header: the store and the number are enough to check frames.
  static absl::StatusOr<SegmentReader> Open(const DataFolder& folder, const StoreId& store_id,
                                            uint64_t number);

  uint64_t size_bytes() const { return file_.size_bytes(); }

  absl::StatusOr<std::optional<Frame>> FrameAt(uint64_t offset);
  absl::StatusOr<std::optional<Frame>> FirstFrameFrom(uint64_t offset);
  // Empty if the file ends before them.
  absl::StatusOr<std::string_view> BytesAt(uint64_t offset, size_t size_bytes) {
    return file_.BytesAt(offset, size_bytes);
  }

 private:
  SegmentReader(std::unique_ptr<ReadFile> file, uint64_t salt)
      : file_(std::move(file)), salt_(salt) {}

  ReadWindow file_;
  uint64_t salt_;
};

}  // namespace hitd
