#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>

#include "storage/log/format.h"

namespace hitd {

// Where the log has lately ended, so that its last seconds can be read without the rest.
class TailMarks {
 public:
  static constexpr int64_t kReachMs = 10'000;

  struct Mark {
    LogPosition position;
    int64_t time_ms = 0;  // Every frame after the position is from this time or later.
  };

  bool IsAt(const LogPosition& end) const { return end == last_end_; }

  void Note(const LogPosition& end, int64_t now_ms) {
    last_end_ = end;
    if (!marks_.empty() && marks_.back().position.segment == end.segment &&
        std::abs(now_ms - marks_.back().time_ms) < kGapMs) {
      return;
    }
    marks_.push_back({end, now_ms});
    if (marks_.size() > 2 * kReachMs / kGapMs) marks_.pop_front();
  }

  // The last mark up to that time, or else the first. Segments before `first_segment` are gone.
  Mark Before(int64_t time_ms, uint64_t first_segment) const {
    Mark found = marks_.back();
    for (auto mark = marks_.rbegin();
         mark != marks_.rend() && mark->position.segment >= first_segment; ++mark) {
      found = *mark;
      if (mark->time_ms <= time_ms) break;
    }
    return found;
  }

 private:
  static constexpr int64_t kGapMs = 100;

  std::deque<Mark> marks_;
  LogPosition last_end_;
};

}  // namespace hitd
