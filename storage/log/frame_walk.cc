#include "storage/log/frame_walk.h"

#include <optional>
#include <string>

#include "storage/log/segment_reader.h"
#include "storage/status_macros.h"

namespace hitd {

absl::Status WalkFrames(const DataFolder& folder, const StoreId& store_id, LogPosition& position,
                        absl::FunctionRef<bool()> more,
                        absl::FunctionRef<absl::Status(const Frame&)> visit) {
  while (more()) {
    const uint64_t number = position.segment;
    HITD_ASSIGN_OR_RETURN(SegmentReader reader, SegmentReader::Open(folder, store_id, number));
    while (more() && position.segment == number) {
      HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, reader.FrameAt(position.offset));
      const absl::Status status = frame && frame->sequence == position.sequence + 1
                                      ? visit(*frame)
                                      : absl::InvalidArgumentError("a frame is unreadable");
      if (absl::IsInvalidArgument(status)) {
        return LogDamage(folder.SegmentPath(number), position.offset,
                         std::string(status.message()));
      }
      HITD_RETURN_IF_ERROR(status);
      position = position.After(*frame);
    }
  }
  return absl::OkStatus();
}

}  // namespace hitd
