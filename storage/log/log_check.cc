#include "storage/log/log_check.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {
namespace {

// Advances `extent` through the segment that it ends in, and into the next if this one is sealed.
absl::Status CheckSegment(const DataFolder& folder, const StoreId& store_id, LogExtent& extent) {
  std::deque<LogPosition> unsettled;
  LogPosition& end = extent.end;
  const uint64_t number = end.segment;
  const Path path = folder.SegmentPath(number);
  HITD_RETURN_IF_ERROR(CheckHeader(folder, {.store_id = store_id, .number = number}, false));
  HITD_ASSIGN_OR_RETURN(SegmentReader reader, SegmentReader::Open(folder, store_id, number));
  while (end.segment == number) {
    HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, reader.FrameAt(end.offset));
    if (!frame) break;
    if (frame->sequence != end.sequence + 1) {
      return LogDamage(
          path, end.offset,
          fmt::format("frame {} stands where frame {} belongs", frame->sequence, end.sequence + 1));
    }
    extent.frame_bytes += frame->end_offset() - frame->offset;
    end = end.After(*frame);
    while (!unsettled.empty() && unsettled.front().sequence <= frame->synced_sequence) {
      extent.settled = unsettled.front();
      unsettled.pop_front();
    }
    unsettled.push_back(end);
  }
  if (end.segment != number) return absl::OkStatus();

  extent.torn_bytes = reader.size_bytes() - std::min(end.offset, reader.size_bytes());
  return CheckTorn(reader, path, end);
}

absl::Status CheckUnused(const DataFolder& folder, const SegmentHeader& segment,
                         const LogPosition& end) {
  HITD_RETURN_IF_ERROR(CheckHeader(folder, segment, true));
  HITD_ASSIGN_OR_RETURN(SegmentReader reader,
                        SegmentReader::Open(folder, segment.store_id, segment.number));
  HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, reader.FirstFrameFrom(0));
  if (!frame) return absl::OkStatus();
  return LogDamage(folder.SegmentPath(end.segment), end.offset,
                   fmt::format("it stops short, yet the log goes on in {}",
                               folder.SegmentPath(segment.number).filename().string()));
}

}  // namespace

absl::Status CheckHeader(const DataFolder& folder, const SegmentHeader& expected,
                         bool may_be_torn) {
  const Path path = folder.SegmentPath(expected.number);
  HITD_ASSIGN_OR_RETURN(const auto header, SegmentReader::ReadHeader(folder, expected.number));
  if (!header) return may_be_torn ? absl::OkStatus() : LogDamage(path, 0, "its header is broken");
  if (header->store_id != expected.store_id) {
    return LogDamage(path, 0, "it belongs to another store than the totals beside it");
  }
  if (*header != expected) {
    return LogDamage(path, 0, fmt::format("its header calls it segment {}", header->number));
  }
  return absl::OkStatus();
}

absl::Status CheckTorn(SegmentReader& reader, const Path& path, const LogPosition& stop) {
  for (uint64_t offset = stop.offset;;) {
    HITD_ASSIGN_OR_RETURN(const std::optional<Frame> later, reader.FirstFrameFrom(offset));
    if (!later) return absl::OkStatus();
    if (later->synced_sequence > stop.sequence) {
      return LogDamage(path, stop.offset,
                       fmt::format("frame {} was synced and is now unreadable", stop.sequence + 1));
    }
    offset = later->end_offset();
  }
}

absl::Status CheckLogVersion(const DataFolder& folder) {
  HITD_ASSIGN_OR_RETURN(const std::vector<uint64_t> segments, folder.ListSegments());
  for (const uint64_t number : segments) {
    HITD_ASSIGN_OR_RETURN(const auto header, SegmentReader::ReadHeader(folder, number));
    if (!header) continue;
    HITD_RETURN_IF_ERROR(CheckFormatVersion(header->version, folder.SegmentPath(number)));
  }
  return absl::OkStatus();
}

absl::StatusOr<LogExtent> CheckLog(const DataFolder& folder, const StoreId& store_id,
                                   const LogPosition& start) {
  HITD_ASSIGN_OR_RETURN(const std::vector<uint64_t> segments, folder.ListSegments());
  LogExtent extent{.end = start, .settled = start};
  // Segments below the start are folded; a power cut can bring one back.
  for (uint64_t checked = 0; extent.end.segment != checked;) {
    checked = extent.end.segment;
    if (!std::ranges::binary_search(segments, checked)) {
      return absl::DataLossError(fmt::format("{} is missing: the log needs it from offset {} on",
                                             folder.SegmentPath(checked).string(),
                                             extent.end.offset));
    }
    HITD_RETURN_IF_ERROR(CheckSegment(folder, store_id, extent));
  }
  for (const uint64_t number : segments) {
    if (number <= extent.end.segment) continue;
    HITD_RETURN_IF_ERROR(CheckUnused(folder, {.store_id = store_id, .number = number}, extent.end));
  }
  return extent;
}

}  // namespace hitd
