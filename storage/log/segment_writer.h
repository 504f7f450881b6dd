#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "storage/encoding/byte_buffer.h"
#include "storage/files/data_folder.h"
#include "storage/log/format.h"
#include "storage/log/log_check.h"

namespace hitd {

// Appends frames to one segment. Sync() and Reserve() may run on other threads beside Append().
// After any failure of Append(), Sync() or Seal(), the segment must never be written again.
class SegmentWriter {
 public:
  // Returns once the segment is on disk. It replaces any that an earlier attempt left behind.
  static absl::StatusOr<std::unique_ptr<SegmentWriter>> Create(const DataFolder& folder,
                                                               const StoreId& store_id,
                                                               uint64_t number);

  // Takes over the last segment of a log that CheckLog() has read, in order to seal it. It first
  // writes the unsettled frames again and syncs them: after a failed sync they can be readable
  // from the kernel's cache and yet be on no disk.
  static absl::StatusOr<std::unique_ptr<SegmentWriter>> Recover(const DataFolder& folder,
                                                                const StoreId& store_id,
                                                                const LogExtent& extent);

  SegmentWriter(std::unique_ptr<AppendFile> file, const SegmentHeader& header, uint64_t offset)
      : file_(std::move(file)), header_(header), salt_(header.Salt()), size_bytes_(offset) {}

  const SegmentHeader& header() const { return header_; }

  // `bytes` is a payload behind room for its header. `frame` gives the sequences and the time.
  absl::Status Append(Frame frame, ByteBuffer& bytes);
  absl::Status Sync() { return file_->Sync(); }
  absl::Status Reserve(uint64_t offset, uint64_t size_bytes) {
    return file_->Reserve(offset, size_bytes);
  }

  // Creates the next segment, and makes sure that Seal() will not find the disk full. If it fails,
  // this segment may stay in use.
  absl::StatusOr<std::unique_ptr<SegmentWriter>> CreateSuccessor(const DataFolder& folder);

  // Writes and syncs the end marker. Every frame must be synced and the next segment created, so
  // that a reader who finds the marker can tell that nothing is missing.
  absl::Status Seal(uint64_t last_sequence, int64_t time_ms);

 private:
  absl::Status Write(std::string_view bytes);

  std::unique_ptr<AppendFile> file_;
  SegmentHeader header_;
  uint64_t salt_;
  uint64_t size_bytes_;
};

}  // namespace hitd
