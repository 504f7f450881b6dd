// A limit's bytes are its events, oldest first, each a time and the sum of the costs before it. Its
// version is the sum of them all. So any run of events is summed or found without reading it, and
// events of one instant take no more room than one. The sums wrap; only differences matter.

#include "storage/rules/limit.h"

#include <algorithm>
#include <array>

#include "storage/encoding/coding.h"

namespace hitd {
namespace {

using Outcome = LimitResult::Outcome;

// Every calendar period starts on a whole minute.
constexpr int64_t kCalendarStepMs = 60'000;

struct Event {
  int64_t time_ms;
  uint64_t cost_before;
};

// One limit as it stands at one instant.
class Standing {
 public:
  Standing(Keyspace& keyspace, const Limit& limit)
      : limit_(limit), slot_(keyspace.Read(limit.key)), now_ms_(keyspace.now_ms()) {
    if (const Period* period = std::get_if<Period>(&limit.window)) {
      kind_ = Kind::kCalendarLimit;
      start_ms_ = period->start_ms;
      stamp_ms_ = std::max(start_ms_, now_ms_ - now_ms_ % kCalendarStepMs);
    } else {
      start_ms_ = now_ms_ - std::get<int64_t>(limit.window) + 1;
    }
    if (slot_.value.kind != kind_) return;
    count_ = slot_.value.bytes.size() / sizeof(Event);
    total_ = slot_.value.attributes.version;
    first_ = FirstWhere([&](size_t i) { return At(i).time_ms >= start_ms_; });
    first_current_ = FirstWhere([&](size_t i) { return At(i).time_ms >= stamp_ms_; });
  }

  Outcome Check(const LimitRequest& request) const {
    if (slot_.value.exists() && slot_.value.kind != kind_) {
      return slot_.value.is_limit() ? Outcome::kOtherKindOfWindow : Outcome::kNotALimit;
    }
    if (remaining() < request.cost) return Outcome::kDenied;
    const size_t size_bytes = (first_current_ - first_ + 1) * sizeof(Event);
    return size_bytes > request.max_value_bytes ? Outcome::kTooManyEvents : Outcome::kAllowed;
  }

  int64_t remaining() const {
    return limit_.max - static_cast<int64_t>(std::min<uint64_t>(CostFrom(first_), limit_.max));
  }

  int64_t RetryAfterMs(int64_t cost) const {
    if (remaining() >= cost) return 0;
    const auto room = static_cast<uint64_t>(limit_.max - cost);
    const size_t first_to_stay = FirstWhere([&](size_t i) { return CostFrom(i) <= room; });
    return LeavesAt(first_to_stay - 1) - now_ms_;
  }

  void Count(Keyspace& keyspace, int64_t cost) const { Write(keyspace, first_, true, cost); }

  // A denial counts nothing, but the events must last as long as its answer assumed.
  void Deny(Keyspace& keyspace) const {
    if (first_ == count_) return;
    const bool has_future = At(count_ - 1).time_ms > stamp_ms_;
    if (has_future || LeavesAt(count_ - 1) - 1 > slot_.value.attributes.expires_at_ms) {
      Write(keyspace, 0, first_current_ < count_, 0);
    }
  }

 private:
  Event At(size_t i) const { return GetFixed<Event>(slot_.value.bytes.data() + i * sizeof(Event)); }
  uint64_t CostFrom(size_t i) const { return i == count_ ? 0 : total_ - At(i).cost_before; }

  // The usual answers are at the two ends.
  template <typename Predicate>
  size_t FirstWhere(Predicate holds) const {
    if (count_ == 0 || holds(0)) return 0;
    if (!holds(count_ - 1)) return count_;
    size_t low = 1;
    for (size_t high = count_ - 1; low < high;) {
      const size_t middle = (low + high) / 2;
      holds(middle) ? high = middle : low = middle + 1;
    }
    return low;
  }

  // After the clock was set back, events that lie ahead count as happening now. Otherwise they
  // would lock the user out for longer than the window.
  int64_t LeavesAt(size_t i) const {
    if (const Period* period = std::get_if<Period>(&limit_.window)) return period->end_ms;
    const int64_t time_ms = i < first_current_ ? At(i).time_ms : now_ms_;
    return time_ms + std::get<int64_t>(limit_.window);
  }

  // Keeps the past events from `first` on, and with `current` puts one of this instant behind them.
  void Write(Keyspace& keyspace, size_t first, bool current, int64_t cost) const {
    std::array<char, sizeof(Event)> event{};
    PutFixed(event.data(), Event{stamp_ms_, total_ - CostFrom(first_current_)});
    const int64_t last_ms = LeavesAt(current ? first_current_ : count_ - 1) - 1;
    const Value tail{.kind = kind_,
                     .bytes = {event.data(), current ? event.size() : 0},
                     .attributes = {.expires_at_ms = last_ms, .version = total_ + cost}};
    if (count_ == 0) return keyspace.Write(slot_, tail);
    keyspace.Splice(slot_,
                    {static_cast<uint32_t>(first * sizeof(Event)),
                     static_cast<uint32_t>((first_current_ - first) * sizeof(Event))},
                    tail);
  }

  const Limit& limit_;
  const Keyspace::Slot slot_;
  const int64_t now_ms_;
  Kind kind_ = Kind::kSlidingLimit;
  int64_t start_ms_ = 0;        // The earliest time that counts.
  int64_t stamp_ms_ = now_ms_;  // The time that a new event gets.
  size_t count_ = 0;
  uint64_t total_ = 0;
  size_t first_ = 0;          // In the window.
  size_t first_current_ = 0;  // At `stamp_ms_` or later.
};

}  // namespace

LimitResult ApplyLimits(Keyspace& keyspace, const LimitRequest& request) {
  LimitResult result{Outcome::kAllowed, INT64_MAX};
  for (const Limit& limit : request.limits) {
    const Standing standing(keyspace, limit);
    const Outcome outcome = standing.Check(request);
    if (outcome > Outcome::kDenied) return {outcome};
    result.outcome = std::max(result.outcome, outcome);
    result.remaining = std::min(result.remaining, standing.remaining());
    result.retry_after_ms = std::max(result.retry_after_ms, standing.RetryAfterMs(request.cost));
  }
  if (request.peek) return result;

  const bool allowed = result.outcome == Outcome::kAllowed;
  for (const Limit& limit : request.limits) {
    const Standing standing(keyspace, limit);
    allowed ? standing.Count(keyspace, request.cost) : standing.Deny(keyspace);
  }
  if (allowed) result.remaining -= request.cost;
  return result;
}

}  // namespace hitd
