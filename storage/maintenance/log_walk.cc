#include "storage/maintenance/log_walk.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "storage/log/log_check.h"
#include "storage/log/record.h"
#include "storage/log/segment_reader.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

// A daemon may remove a segment between its being listed and its being read.
template <typename Read>
auto RetryIfRemoved(Read read) {
  constexpr int kAttempts = 100;
  auto result = read();
  for (int i = 1; i < kAttempts && absl::IsNotFound(result.status()); ++i) result = read();
  return result;
}

struct Segment {
  uint64_t number;
  SegmentReader reader;
  absl::Status header;
  absl::Status header_if_unused;
  bool has_frames_after;
};

// Newest first: once a segment has a frame, those before it have stopped growing.
absl::StatusOr<std::deque<Segment>> OpenSegments(const DataFolder& folder, const StoreId& store_id,
                                                 uint64_t first) {
  HITD_ASSIGN_OR_RETURN(std::vector<uint64_t> numbers, folder.ListSegments());
  std::ranges::reverse(numbers);
  std::deque<Segment> segments;
  bool has_frames = false;
  for (const uint64_t number : numbers) {
    if (number < first) break;
    HITD_ASSIGN_OR_RETURN(SegmentReader reader, SegmentReader::Open(folder, store_id, number));
    const SegmentHeader expected{.store_id = store_id, .number = number};
    segments.push_front({number, std::move(reader), CheckHeader(folder, expected, false),
                         CheckHeader(folder, expected, true), has_frames});
    Segment& segment = segments.front();
    if (!absl::IsDataLoss(segment.header)) HITD_RETURN_IF_ERROR(segment.header);
    if (!absl::IsDataLoss(segment.header_if_unused)) HITD_RETURN_IF_ERROR(segment.header_if_unused);
    if (has_frames) continue;
    HITD_ASSIGN_OR_RETURN(const std::optional<Frame> frame, segment.reader.FirstFrameFrom(0));
    has_frames = frame.has_value();
  }
  return segments;
}

bool HasSoundRecords(const Frame& frame) {
  Record record;
  for (Decoder in(frame.payload); !in.done();) {
    if (!GetRecord(in, record)) return false;
  }
  return true;
}

class Walk {
 public:
  Walk(const DataFolder& folder, const LogPosition& start, bool knows_sequence, LogVisitor& visitor,
       const Progress& progress)
      : folder_(folder),
        visitor_(visitor),
        progress_(progress),
        position_(start),
        knows_sequence_(knows_sequence) {}

  absl::Status Run(std::deque<Segment> segments) {
    for (const Segment& segment : segments) total_bytes_ += segment.reader.size_bytes();
    const bool had_segments = !segments.empty();
    for (; !segments.empty(); segments.pop_front()) {
      HITD_RETURN_IF_ERROR(Visit(segments.front()));
      done_bytes_ += segments.front().reader.size_bytes();
    }
    if (!had_segments || (sealed_ && !DaemonMovedOn())) SkipMissingUpTo(position_.segment + 1);
    if (in_gap_) visitor_.OnGap({.first_sequence = position_.sequence + 1, .after_ms = last_ms_});
    return absl::OkStatus();
  }

 private:
  absl::Status Visit(Segment& segment) {
    if (!ended_ && segment.number > position_.segment) SkipMissingUpTo(segment.number);
    visitor_.OnSegment(segment.number, segment.reader.size_bytes());
    const absl::Status& header = ended_ ? segment.header_if_unused : segment.header;
    if (!header.ok()) visitor_.OnDamage(header);
    sealed_ = false;
    while (!ended_ && position_.segment == segment.number) {
      progress_("Reading the log", done_bytes_ + position_.offset, total_bytes_);
      HITD_ASSIGN_OR_RETURN(const auto frame, segment.reader.FrameAt(position_.offset));
      HITD_RETURN_IF_ERROR(frame ? Take(*frame) : CrossHole(segment));
    }
    return absl::OkStatus();
  }

  absl::Status Take(const Frame& frame) {
    const uint64_t expected = knows_sequence_ ? position_.sequence + 1 : frame.sequence;
    const bool sound = HasSoundRecords(frame);
    if (!sound) {
      Damage(fmt::format("frame {} has a malformed record", frame.sequence));
    } else if (frame.sequence < expected || (frame.sequence > expected && !in_gap_)) {
      Damage(fmt::format("frame {} stands where frame {} belongs", frame.sequence, expected));
    }
    sealed_ = frame.is_end_marker();
    if (!sound || frame.sequence < expected) {
      const uint64_t sequence = position_.sequence;
      position_ = position_.After(frame);
      position_.sequence = sequence;
      return absl::OkStatus();
    }
    if (frame.sequence > expected) {
      visitor_.OnGap({expected, frame.sequence - 1, last_ms_, frame.time_ms});
    }
    position_.sequence = frame.sequence - 1;
    position_ = position_.After(frame);
    knows_sequence_ = true;
    in_gap_ = false;
    last_ms_ = frame.time_ms;
    return visitor_.OnFrame(frame);
  }

  absl::Status CrossHole(Segment& segment) {
    const absl::Status torn = CheckTorn(segment.reader, path(), position_);
    if (!absl::IsDataLoss(torn)) HITD_RETURN_IF_ERROR(torn);
    HITD_ASSIGN_OR_RETURN(const auto next, segment.reader.FirstFrameFrom(position_.offset));
    const uint64_t size_bytes = segment.reader.size_bytes();
    if (!segment.header.ok() && position_.offset == SegmentHeader::kBytes && !next) {
      in_gap_ = true;  // Nothing in it is this store's, and its header has been reported.
    } else if (torn.ok() && !segment.has_frames_after) {
      ended_ = true;
      if (size_bytes > position_.offset) visitor_.OnTear(position_, size_bytes - position_.offset);
      return absl::OkStatus();
    } else if (next) {
      Damage(fmt::format("{} bytes are unreadable", next->offset - position_.offset));
    } else {
      Damage("it stops short, yet the log goes on");
    }
    position_ = next ? LogPosition{segment.number, next->offset, position_.sequence}
                     : LogPosition::StartOf(segment.number + 1, position_.sequence);
    return absl::OkStatus();
  }

  void SkipMissingUpTo(uint64_t number) {
    const uint64_t more = number - position_.segment - 1;
    visitor_.OnDamage(absl::DataLossError(fmt::format(
        "{} is missing{}: the log needs it from offset {} on", path().string(),
        more == 0 ? "" : fmt::format(", with the {} after it", more), position_.offset)));
    in_gap_ = true;
    position_ = LogPosition::StartOf(number, position_.sequence);
  }

  // The last segment is sealed. Its successor may have been made, even folded, since the listing.
  bool DaemonMovedOn() const {
    return folder_.files().Open(path()).ok() ||
           !folder_.files().Open(folder_.SegmentPath(position_.segment - 1)).ok();
  }

  void Damage(std::string_view problem) {
    visitor_.OnDamage(LogDamage(path(), position_.offset, problem));
    in_gap_ = true;
  }

  Path path() const { return folder_.SegmentPath(position_.segment); }

  const DataFolder& folder_;
  LogVisitor& visitor_;
  const Progress& progress_;
  uint64_t done_bytes_ = 0;
  uint64_t total_bytes_ = 0;

  LogPosition position_;
  bool knows_sequence_;
  std::optional<int64_t> last_ms_;
  bool in_gap_ = false;  // Since the last frame there was damage that may have taken frames.
  bool sealed_ = false;
  bool ended_ = false;
};

absl::StatusOr<std::vector<StoreId>> ReadStoreIds(const DataFolder& folder) {
  HITD_RETURN_IF_ERROR(CheckLogVersion(folder));
  HITD_ASSIGN_OR_RETURN(const std::vector<uint64_t> numbers, folder.ListSegments());
  std::vector<StoreId> ids;
  for (const uint64_t number : numbers) {
    HITD_ASSIGN_OR_RETURN(const auto header, SegmentReader::ReadHeader(folder, number));
    if (header) ids.push_back(header->store_id);
  }
  return ids;
}

}  // namespace

absl::StatusOr<std::optional<StoreId>> FindStoreId(const DataFolder& folder) {
  HITD_ASSIGN_OR_RETURN(const auto ids, RetryIfRemoved([&] { return ReadStoreIds(folder); }));
  if (ids.empty()) return std::nullopt;
  return std::ranges::max(ids, {}, [&](const StoreId& id) { return std::ranges::count(ids, id); });
}

absl::Status WalkLog(const DataFolder& folder, const StoreId& store_id,
                     const std::optional<LogPosition>& start, LogVisitor& visitor,
                     const Progress& progress) {
  const auto open = [&] { return OpenSegments(folder, store_id, start ? start->segment : 0); };
  HITD_ASSIGN_OR_RETURN(std::deque<Segment> segments, RetryIfRemoved(open));
  if (!start && segments.empty()) {
    visitor.OnDamage(absl::DataLossError(
        fmt::format("the log {} is missing or empty", folder.log_dir().string())));
    return absl::OkStatus();
  }
  const LogPosition first = start ? *start : LogPosition::StartOf(segments.front().number, 0);
  return Walk(folder, first, start.has_value(), visitor, progress).Run(std::move(segments));
}

}  // namespace hitd
