#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <utility>

#include "storage/history/series.h"
#include "storage/log/record.h"
#include "storage/table/entry.h"

namespace hitd {

// What a stretch of the log does to one counter's history.
struct HistoryChange {
  bool replaces() const { return cut == kFirstMinute; }

  // Earlier fresh minutes from here on are void. At kFirstMinute, all earlier history is.
  Minute cut = kLastMinute;
  PerUnit<Series> restored;  // Only if it replaces.
  Series minutes;            // In order, and with zeros.
};

// Collects those changes during a replay.
//
// A run of increments within one minute is one event, whose count is how far the total moved. So
// all but the first cost a few comparisons. An entry's `frame` and `heat`, which only the live
// table needs, lead to its last event.
class Deltas {
 public:
  // INCR and then EXPIRE must leave nothing behind, so an expiry takes back the minutes since this
  // long before it.
  static constexpr int64_t kExpiryReachMs = 10'000;

  enum State : uint8_t { kClosed, kOpen, kCut, kExcluded };
  struct Mark {
    uint32_t event = 0;
    State state = kClosed;
  };

  explicit Deltas(HistorySettings settings) : settings_(std::move(settings)) {}

  void BeginFrame(int64_t time_ms);

  // `entry` is the record's key as it was before, or null. Store the result in what it becomes.
  Mark Note(const Entry* entry, const Record& record) {
    if (entry == nullptr) return Change(nullptr, {}, record);
    const Mark mark{entry->frame, static_cast<State>(entry->heat)};
    const int64_t total = record.value.total;
    const bool goes_on = mark.state == kOpen && mark.event >= first_of_minute_ && IsModest(total) &&
                         record.value.kind == Kind::kCounter &&
                         total - entry->total == record.delta &&
                         record.value.attributes.expires_at_ms == 0;
    const bool is_noted =
        record.type == RecordType::kIncrement && (goes_on || mark.state == kExcluded);
    return is_noted ? mark : Change(entry, mark, record);
  }

  void Prefetch(const Entry& entry) const;
  void Read(const Entry& entry, HistoryChange& change) const;

  bool has_cuts() const { return has_cuts_; }
  // The first minute that an expiry after the last frame can take back.
  std::optional<Minute> open_minute() const { return open_minute_; }
  // As MemoryTable::content_bytes(). An event is not copied into a batch as an entry is, and so
  // counts half.
  size_t content_bytes() const {
    return events_.size() * sizeof(Event) / 2 + restored_content_bytes_;
  }

 private:
  enum class EventType : uint32_t { kCount, kCut, kReplace };
  struct Event {
    // kCount: the count, or while it is open the total before it. kReplace: a place in `restored_`.
    int64_t number;
    int32_t minute;
    uint32_t previous : 30;
    EventType type : 2;
  };

  // The difference of two such totals cannot overflow.
  static bool IsModest(int64_t total) { return total > INT64_MIN / 2 && total < INT64_MAX / 2; }

  Mark Change(const Entry* entry, Mark mark, const Record& record);
  uint32_t Push(uint32_t previous, EventType type, Minute minute, int64_t number);

  HistorySettings settings_;
  std::deque<Event> events_ = {Event{}};  // The first stands for none.
  ByteBuffer restored_;
  size_t restored_content_bytes_ = 0;
  Minute minute_ = 0;
  std::optional<Minute> open_minute_;
  uint32_t first_of_minute_ = 1;
  bool has_cuts_ = false;
};

}  // namespace hitd
