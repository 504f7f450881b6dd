#include "storage/log/segment_reader.h"

#include <utility>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {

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

}  // namespace hitd
