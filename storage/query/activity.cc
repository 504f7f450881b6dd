#include "storage/query/activity.h"

#include <algorithm>

#include "storage/log/frame_walk.h"
#include "storage/log/record.h"
#include "storage/table/memory_table.h"

namespace hitd {
namespace {

// About 5 ms of work each.
constexpr uint64_t kMaxRecords = 100'000;
constexpr uint64_t kMaxLogBytes = uint64_t{16} << 20;

}  // namespace

absl::Status RankActivity(const DataFolder& folder, std::string_view prefix, LogTail& tail,
                          Ranking& ranking) {
  MemoryTable sums;
  uint64_t record_count = 0;
  uint64_t log_bytes = 0;
  int64_t reached_ms = tail.from_ms;
  const auto add_frame = [&](const Frame& frame) {
    if (frame.time_ms < tail.from_ms) return absl::OkStatus();
    reached_ms = frame.time_ms;
    log_bytes += frame.payload.size();
    Record record;
    for (Decoder in(frame.payload); !in.done();) {
      if (!GetRecord(in, record)) return MalformedRecord();
      if (record.type != RecordType::kIncrement || record.space != kHistoryDatabase ||
          !record.name.starts_with(prefix)) {
        continue;
      }
      ++record_count;
      const Key key(record.space, record.name);
      Entry* entry = sums.Find(key);
      const Count sum = Count{entry == nullptr ? 0 : entry->total} + record.delta;
      sums.Assign(
          key, entry,
          Value::Counter(static_cast<int64_t>(std::clamp<Count>(sum, INT64_MIN, INT64_MAX))));
    }
    return absl::OkStatus();
  };
  LogPosition position = tail.start;
  const auto more = [&] {
    return position.sequence < tail.last_sequence && record_count < kMaxRecords &&
           log_bytes < kMaxLogBytes;
  };
  absl::Status status = WalkFrames(folder, tail.store_id, position, more, add_frame);
  if (!status.ok() && !absl::IsNotFound(status)) return status;
  if (position.sequence < tail.last_sequence) tail.to_ms = std::min(tail.to_ms, reached_ms);
  sums.ForEach([&](const Entry& entry) {
    if (entry.total != 0) ranking.Add(entry.name(), entry.total);
  });
  return absl::OkStatus();
}

}  // namespace hitd
