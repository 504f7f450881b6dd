#include "storage/fold/replay.h"

#include <array>
#include <optional>

#include "storage/log/record.h"
#include "storage/log/segment_reader.h"
#include "storage/status_macros.h"

namespace hitd {

bool ReplayFrame(const Frame& frame, MemoryTable& changes, Censuses& censuses) {
  constexpr size_t kRun = 64;
  std::array<Key, kRun> keys;
  std::array<Record, kRun> records;
  for (Decoder in(frame.payload); !in.done();) {
    size_t count = 0;
    while (count < kRun && !in.done()) {
      Record& record = records[count];
      if (!GetRecord(in, record)) return false;
      if (record.type == RecordType::kCensus) {
        censuses[record.space] = record.census;
      } else {
        keys[count++] = Key(record.space, record.name);
      }
    }
    changes.Prefetch({keys.data(), count});
    for (size_t i = 0; i < count; ++i) {
      changes.Assign(keys[i], changes.Find(keys[i]), records[i].value).frame =
          static_cast<uint32_t>(frame.sequence);
    }
  }
  return true;
}

absl::Status Replay(const DataFolder& folder, const LogPosition& end, size_t limit_bytes,
                    MemoryTable& changes, TotalsState& state) {
  LogPosition& position = state.position;
  const auto more = [&] { return position != end && changes.content_bytes() < limit_bytes; };
  while (more()) {
    const uint64_t number = position.segment;
    HITD_ASSIGN_OR_RETURN(SegmentReader reader,
                          SegmentReader::Open(folder, state.store_id, number));
    while (more() && position.segment == number) {
      HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, reader.FrameAt(position.offset));
      if (!frame || frame->sequence != position.sequence + 1 ||
          !ReplayFrame(*frame, changes, state.censuses)) {
        return LogDamage(folder.SegmentPath(number), position.offset, "a frame is unreadable");
      }
      position = position.After(*frame);
    }
  }
  return absl::OkStatus();
}

}  // namespace hitd
