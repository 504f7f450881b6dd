#include <algorithm>
#include <cstring>
#include <vector>

#include "storage/rules/limit.h"
#include "tests/simulation/violation.h"
#include "tests/simulation/workload.h"

namespace hitd::simulation {
namespace {

using Outcome = LimitResult::Outcome;

constexpr int64_t kMinuteMs = 60'000;

struct Rule {
  KeyId id;
  int64_t max;
  int64_t window_ms;
  bool is_calendar;
};

// The model of a limit at one instant: a plain list with a time for each unit of cost.
class EventList {
 public:
  EventList(const Rule& rule, const Value& value, int64_t now_ms)
      : rule_(rule),
        value_(value),
        now_ms_(now_ms),
        stamp_ms_(rule.is_calendar ? now_ms / kMinuteMs * kMinuteMs : now_ms) {
    if (value.kind != kind()) return;
    times_.resize(value.bytes.size() / sizeof(int64_t));
    std::memcpy(times_.data(), value.bytes.data(), value.bytes.size());
    // What lies ahead of a clock that was set back counts as happening now.
    has_future_ = times_.back() > stamp_ms_;
    for (int64_t& time_ms : times_) time_ms = std::min(time_ms, stamp_ms_);
  }

  Kind kind() const { return rule_.is_calendar ? Kind::kCalendarLimit : Kind::kSlidingLimit; }
  bool has_future() const { return has_future_; }

  Limit AsLimit(const Key& key) const {
    if (!rule_.is_calendar) return {key, rule_.max, rule_.window_ms};
    return {key, rule_.max, Period{LeavesAt(now_ms_) - rule_.window_ms, LeavesAt(now_ms_)}};
  }

  int64_t remaining() const { return std::max<int64_t>(rule_.max - UsedAt(now_ms_), 0); }

  int64_t RetryAfterMs(int64_t cost) const {
    int64_t at_ms = now_ms_;
    for (const int64_t time_ms : times_) {
      if (UsedAt(at_ms) + cost <= rule_.max) break;
      at_ms = std::max(at_ms, LeavesAt(time_ms));
    }
    return at_ms - now_ms_;
  }

  void Count(int64_t cost) {
    std::erase_if(times_, [this](int64_t time_ms) { return LeavesAt(time_ms) <= now_ms_; });
    times_.insert(times_.end(), cost, stamp_ms_);
  }

  // Whether a denial's answer rests on more than what is stored.
  bool MustBeRewritten() const {
    return UsedAt(now_ms_) > 0 &&
           (has_future_ || LeavesAt(times_.back()) - 1 > value_.attributes.expires_at_ms);
  }

  // Borrows this list.
  Value AsValue() const {
    return {
        .kind = kind(),
        .bytes = {reinterpret_cast<const char*>(times_.data()), times_.size() * sizeof(int64_t)},
        .attributes = {.expires_at_ms = LeavesAt(times_.back()) - 1}};
  }

 private:
  int64_t LeavesAt(int64_t time_ms) const {
    return time_ms + rule_.window_ms - (rule_.is_calendar ? time_ms % rule_.window_ms : 0);
  }
  int64_t UsedAt(int64_t at_ms) const {
    return std::ranges::count_if(times_,
                                 [&](int64_t time_ms) { return LeavesAt(time_ms) > at_ms; });
  }

  Rule rule_;
  Value value_;
  int64_t now_ms_;
  int64_t stamp_ms_;
  std::vector<int64_t> times_;
  bool has_future_ = false;
};

Rule PickRule(Random& random, KeyId id) {
  const bool is_calendar = (id % 3 == 0) != random.OneIn(30);
  const int64_t max = random.Pick({3, 12, 12, 30});
  const int64_t window_ms = is_calendar ? random.Pick({kMinuteMs, 60 * kMinuteMs})
                                        : random.Pick({300, 2000, 2000, 20'000, 20'000});
  return {id, max, window_ms, is_calendar};
}

// Returns whether the key holds something else, which the result must then say.
bool CheckOtherKind(const Value& value, const EventList& list, const LimitResult& result) {
  if (!value.exists() || value.kind == list.kind()) return false;
  Require(result.outcome == (value.is_limit() ? Outcome::kOtherKindOfWindow : Outcome::kNotALimit),
          "a limit takes a key of another kind");
  return true;
}

// Returns whether the action is allowed.
bool CheckAnswer(const std::vector<EventList>& lists, int64_t cost, bool peek,
                 const LimitResult& result) {
  int64_t remaining = INT64_MAX;
  int64_t retry_after_ms = 0;
  for (const EventList& list : lists) {
    remaining = std::min(remaining, list.remaining());
    retry_after_ms = std::max(retry_after_ms, list.RetryAfterMs(cost));
  }
  const bool allowed = remaining >= cost;
  Require(result.outcome == (allowed ? Outcome::kAllowed : Outcome::kDenied) &&
              result.remaining == remaining - (allowed && !peek ? cost : 0) &&
              result.retry_after_ms == retry_after_ms,
          "a limit gives the wrong answer");
  return allowed;
}

void CountRareChanges(Journal& journal, const EventList& list, const Value& stored) {
  if (list.has_future()) journal.Count("limits with events ahead of the clock");
  if (stored.bytes.size() > Keyspace::kMaxRewrittenBytes) journal.Count("changes of a long limit");
}

}  // namespace

Command Workload::Limit() {
  std::vector<Rule> rules;
  std::vector<KeyId> ids;
  for (int i = random_.Pick({1, 1, 3}); i > 0; --i) {
    const KeyId id = PickKey(Role::kLimit);
    if (std::ranges::count(ids, id) > 0) continue;
    ids.push_back(id);
    rules.push_back(PickRule(random_, id));
  }
  const int64_t cost = random_.Pick({1, 1, 1, 3});
  const bool peek = random_.OneIn(8);

  const auto run = [this, rules, cost, peek](Keyspace& keyspace) {
    std::vector<EventList> lists;
    std::vector<hitd::Limit> limits;
    for (const Rule& rule : rules) {
      lists.emplace_back(rule, mirror_.Peek(keyspace, rule.id), keyspace.now_ms());
      limits.push_back(lists.back().AsLimit(model_.key(rule.id)));
    }
    const LimitResult result = ApplyLimits(keyspace, {limits, cost, peek});

    for (size_t i = 0; i < rules.size(); ++i) {
      if (CheckOtherKind(mirror_.Read(keyspace, rules[i].id), lists[i], result)) return;
    }
    const bool allowed = CheckAnswer(lists, cost, peek, result);
    journal_.Count(allowed ? "actions that limits allowed" : "actions that limits denied");
    for (size_t i = 0; i < rules.size() && !peek; ++i) {
      if (allowed) lists[i].Count(cost);
      if (!allowed && !lists[i].MustBeRewritten()) continue;
      mirror_.Write(rules[i].id, lists[i].AsValue());
      CountRareChanges(journal_, lists[i], keyspace.Read(limits[i].key).value);
    }
  };
  return {"limit", ids, run, !peek};
}

}  // namespace hitd::simulation
