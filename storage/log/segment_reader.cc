#include "storage/log/segment_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {
namespace {

// Small enough to stay in the processor's cache between the read and the decoding.
constexpr size_t kReadAheadBytes = size_t{128} << 10;

}  // namespace

absl::Status LogDamage(const Path& file, uint64_t offset, std::string_view problem) {
  return absl::DataLossError(
      fmt::format("{} is damaged at offset {}: {}", file.string(), offset, problem));
}

absl::StatusOr<std::optional<SegmentHeader>> SegmentReader::ReadHeader(const DataFolder& folder,
                                                                       uint64_t number) {
  HITD_ASSIGN_OR_RETURN(SegmentReader reader, Open(folder, {}, number));
  HITD_ASSIGN_OR_RETURN(const std::string_view bytes, reader.BytesAt(0, SegmentHeader::kBytes));
  return SegmentHeader::Decode(bytes);
}

absl::StatusOr<SegmentReader> SegmentReader::Open(const DataFolder& folder, const StoreId& store_id,
                                                  uint64_t number) {
  HITD_ASSIGN_OR_RETURN(auto file, folder.files().Open(folder.SegmentPath(number)));
  return SegmentReader(std::move(file),
                       SegmentHeader{.store_id = store_id, .number = number}.Salt());
}

absl::StatusOr<std::optional<Frame>> SegmentReader::FrameAt(uint64_t offset) {
  HITD_ASSIGN_OR_RETURN(const std::string_view header, BytesAt(offset, Frame::kHeaderBytes));
  const std::optional<uint32_t> payload_size = Frame::DecodePayloadSize(salt_, offset, header);
  if (!payload_size) return std::nullopt;
  HITD_ASSIGN_OR_RETURN(const std::string_view bytes,
                        BytesAt(offset, Frame::kHeaderBytes + *payload_size));
  if (bytes.empty()) return std::nullopt;
  return Frame::Decode(salt_, offset, bytes);
}

absl::StatusOr<std::optional<Frame>> SegmentReader::FirstFrameFrom(uint64_t offset) {
  for (; offset + Frame::kHeaderBytes <= size_bytes(); ++offset) {
    HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, FrameAt(offset));
    if (frame) return frame;
  }
  return std::nullopt;
}

absl::StatusOr<std::string_view> SegmentReader::BytesAt(uint64_t offset, size_t size_bytes) {
  if (offset > file_->size_bytes() || size_bytes > file_->size_bytes() - offset) {
    return std::string_view();
  }
  const uint64_t window_end = window_offset_ + window_.size();
  if (offset < window_offset_ || offset + size_bytes > window_end) {
    const bool overlaps = offset >= window_offset_ && offset < window_end;
    window_.RemovePrefix(overlaps ? offset - window_offset_ : window_.size());
    window_offset_ = offset;
    const size_t wanted = std::min<uint64_t>(
        std::max(size_bytes + Frame::kHeaderBytes, kReadAheadBytes), file_->size_bytes() - offset);
    const size_t missing = wanted - window_.size();
    char* end = window_.Room(missing);
    HITD_RETURN_IF_ERROR(file_->Read(offset + window_.size(), {end, missing}));
    window_.EndAt(end + missing);
  }
  return window_.view().substr(offset - window_offset_, size_bytes);
}

}  // namespace hitd
