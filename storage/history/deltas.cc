#include "storage/history/deltas.h"

#include <algorithm>

#include "storage/history/catalog.h"
#include "storage/table/prefetch.h"

namespace hitd {

namespace {

// The name is stored again in each epoch.
size_t StoredBytes(const Record& record) {
  constexpr size_t kEntryBytes = 8;
  size_t epoch_count = 0;
  Decoder in(record.history);
  for (const Unit unit : kUnits) {
    std::optional<Minute> last;
    VisitSeries(in.String(), 0, [&](const Bucket& bucket) {
      const Minute epoch = EpochOf(unit, bucket.start);
      if (std::exchange(last, epoch) != epoch) ++epoch_count;
    });
  }
  return record.history.size() + epoch_count * (record.name.size() + kEntryBytes);
}

}  // namespace

void Deltas::BeginFrame(int64_t time_ms) {
  const Minute minute = MinuteAt(time_ms);
  if (std::exchange(minute_, minute) != minute) first_of_minute_ = events_.size();
  open_minute_ = MinuteAt(std::max(time_ms, INT64_MIN + kExpiryReachMs) - kExpiryReachMs);
}

Deltas::Mark Deltas::Change(const Entry* entry, Mark mark, const Record& record) {
  using Verdict = HistorySettings::Verdict;
  const Value& value = record.value;
  const bool is_increment = record.type == RecordType::kIncrement && value.kind == Kind::kCounter;
  const bool expires = value.kind == Kind::kCounter && value.attributes.expires_at_ms != 0;
  const Verdict verdict =
      is_increment || expires ? settings_.Judge(record.name, expires) : Verdict::kRecorded;
  const bool is_recorded = is_increment && verdict == Verdict::kRecorded;
  const bool can_stay_open =
      IsModest(value.total) && IsModest(record.delta) && IsModest(value.total - record.delta);

  if (mark.state == kOpen) {
    if (is_recorded && can_stay_open && mark.event >= first_of_minute_ &&
        value.total - record.delta == entry->total) {
      return mark;
    }
    events_[mark.event].number = entry->total - events_[mark.event].number;
    mark.state = kClosed;
  }
  if (record.type == RecordType::kHistory) {
    has_cuts_ = true;
    restored_content_bytes_ += StoredBytes(record);
    const auto place = static_cast<int64_t>(restored_.size());
    restored_.EndAt(
        PutString(restored_.Room(kMaxVarintBytes + record.history.size()), record.history));
    return {Push(0, EventType::kReplace, 0, place), kClosed};
  }
  if (is_recorded) {
    const int64_t number = can_stay_open ? value.total - record.delta : record.delta;
    return {Push(mark.event, EventType::kCount, minute_, number), can_stay_open ? kOpen : kClosed};
  }
  if (verdict == Verdict::kExcluded) return {mark.event, kExcluded};
  if (verdict != Verdict::kExpires || mark.state == kCut) return mark;
  has_cuts_ = true;
  return {Push(mark.event, EventType::kCut, *open_minute_, 0), kCut};
}

uint32_t Deltas::Push(uint32_t previous, EventType type, Minute minute, int64_t number) {
  events_.push_back(Event{number, static_cast<int32_t>(minute), previous, type});
  return events_.size() - 1;
}

void Deltas::Prefetch(const Entry& entry) const {
  if (entry.space == kHistoryDatabase) PrefetchLine(&events_[entry.frame]);
}

void Deltas::Read(const Entry& entry, HistoryChange& change) const {
  if (change.replaces()) std::ranges::for_each(change.restored, &Series::clear);
  change.cut = kLastMinute;
  change.minutes.clear();
  for (uint32_t index = entry.frame; index != 0; index = events_[index].previous) {
    const Event& event = events_[index];
    if (event.type == EventType::kReplace) {
      change.cut = kFirstMinute;
      GetHistory(Decoder(restored_.view().substr(event.number)).String(), change.restored);
    } else if (event.type == EventType::kCut) {
      change.cut = std::min<Minute>(change.cut, event.minute);
    } else if (event.minute < change.cut) {
      const bool is_open = index == entry.frame && entry.heat == kOpen;
      change.minutes.push_back({event.minute, is_open ? entry.total - event.number : event.number});
    }
  }
  std::ranges::reverse(change.minutes);
  Combine(change.minutes);
}

}  // namespace hitd
