#include "storage/log/segment_writer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "storage/log/segment_reader.h"
#include "storage/status_macros.h"

namespace hitd {

absl::StatusOr<std::unique_ptr<SegmentWriter>> SegmentWriter::Create(const DataFolder& folder,
                                                                     const StoreId& store_id,
                                                                     uint64_t number) {
  const Path path = folder.SegmentPath(number);
  if (absl::Status removed = folder.files().Remove(path); !absl::IsNotFound(removed)) {
    HITD_RETURN_IF_ERROR(removed);
  }
  HITD_ASSIGN_OR_RETURN(auto file, folder.files().Create(path));
  auto writer = std::make_unique<SegmentWriter>(
      std::move(file), SegmentHeader{.store_id = store_id, .number = number}, 0);
  const auto header = writer->header().Encode();
  HITD_RETURN_IF_ERROR(writer->Write({header.data(), header.size()}));
  HITD_RETURN_IF_ERROR(writer->Sync());
  HITD_RETURN_IF_ERROR(folder.files().SyncDirectory(folder.log_dir()));
  return writer;
}

absl::StatusOr<std::unique_ptr<SegmentWriter>> SegmentWriter::Recover(const DataFolder& folder,
                                                                      const StoreId& store_id,
                                                                      const LogExtent& extent) {
  constexpr uint64_t kCopyBytes = uint64_t{1} << 20;
  for (uint64_t number = extent.settled.segment;; ++number) {
    const bool is_last = number == extent.end.segment;
    uint64_t offset =
        number == extent.settled.segment ? extent.settled.offset : SegmentHeader::kBytes;
    HITD_ASSIGN_OR_RETURN(SegmentReader reader, SegmentReader::Open(folder, store_id, number));
    HITD_ASSIGN_OR_RETURN(auto file, folder.files().Reopen(folder.SegmentPath(number), offset));
    auto writer = std::make_unique<SegmentWriter>(
        std::move(file), SegmentHeader{.store_id = store_id, .number = number}, offset);
    for (const uint64_t end = is_last ? extent.end.offset : reader.size_bytes(); offset < end;
         offset += kCopyBytes) {
      HITD_ASSIGN_OR_RETURN(const std::string_view bytes,
                            reader.BytesAt(offset, std::min(kCopyBytes, end - offset)));
      HITD_RETURN_IF_ERROR(writer->Write(bytes));
    }
    HITD_RETURN_IF_ERROR(writer->Sync());
    if (is_last) return writer;
  }
}

absl::Status SegmentWriter::Append(Frame frame, ByteBuffer& bytes) {
  frame.offset = size_bytes_;
  frame.payload = bytes.view().substr(Frame::kHeaderBytes);
  frame.EncodeHeader(salt_, bytes.data());
  return Write(bytes.view());
}

absl::StatusOr<std::unique_ptr<SegmentWriter>> SegmentWriter::CreateSuccessor(
    const DataFolder& folder) {
  HITD_RETURN_IF_ERROR(Reserve(size_bytes_, Frame::kHeaderBytes));
  return Create(folder, header_.store_id, header_.number + 1);
}

absl::Status SegmentWriter::Seal(uint64_t last_sequence, int64_t time_ms) {
  std::array<char, Frame::kHeaderBytes> marker{};
  Frame{size_bytes_, last_sequence + 1, last_sequence, time_ms}.EncodeHeader(salt_, marker.data());
  HITD_RETURN_IF_ERROR(Write({marker.data(), marker.size()}));
  return Sync();
}

absl::Status SegmentWriter::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    HITD_ASSIGN_OR_RETURN(const size_t written, file_->Append(bytes));
    bytes.remove_prefix(written);
    size_bytes_ += written;
  }
  return absl::OkStatus();
}

}  // namespace hitd
