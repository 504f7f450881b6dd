#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "storage/fold/offline_compaction.h"
#include "storage/query/counts.h"
#include "storage/rules/counter.h"
#include "storage/rules/import.h"
#include "storage/rules/values.h"
#include "tests/storage/store_fixture.h"

namespace hitd {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::seconds;

using Counts = std::map<std::string, Count>;

class HistoryTest : public StoreFixture {
 protected:
  HistoryTest() { options_.timezone = "UTC"; }

  Minute now() const { return MinuteAt(clock_.UnixMs()); }

  template <typename Change>
  void Write(const std::string& name, Change change) {
    const Key key(0, name);
    Admit(key);
    change(store_->keyspace(), key);
    store_->EndTurn();
    while (store_->acknowledged_sequence() < store_->last_sequence()) Settle();
  }

  void Hit(const std::string& name, int64_t delta = 1) {
    Write(name, [&](Keyspace& keyspace, const Key& key) {
      ASSERT_EQ(Add(keyspace, key, delta).outcome, AddOutcome::kAdded);
    });
  }

  void Expire(const std::string& name, const ExpiryChange& change) {
    Write(name, [&](Keyspace& keyspace, const Key& key) {
      const Keyspace::Slot slot = keyspace.Read(key);
      if (slot.value.exists()) ChangeExpiry(keyspace, slot, change);
    });
  }
  ExpiryChange InAYear() const {
    return {ExpiryChange::Action::kSet, clock_.UnixMs() + int64_t{365} * 86'400'000};
  }

  void Ask(KeyRange range, const Scanner::Read& read) {
    absl::Status status = absl::UnknownError("no answer");
    store_->scanner().Query(std::move(range), read, [&](const absl::Status& got) { status = got; });
    Settle();
    ASSERT_TRUE(status.ok()) << status;
  }

  std::vector<KnownBucket> Buckets(const std::string& name, Unit unit, const Span& span) {
    std::vector<KnownBucket> buckets;
    Ask({0, name, true}, [&](View& view) {
      buckets = ReadBuckets(view, unit, span, clock_.UnixMs()).value();
      return absl::OkStatus();
    });
    return buckets;
  }

  Counts Over(const std::string& prefix, const Span& span, std::optional<Span>* used = nullptr) {
    Ranking ranking(100'000);
    Ask({0, prefix}, [&](View& view) {
      const auto covered = RankPeriod(view, span, clock_.UnixMs(), ranking);
      if (used != nullptr) *used = covered.value();
      return covered.status();
    });
    Counts counts;
    for (const Ranking::Row& row : ranking.Sorted()) counts[row.name] = row.count;
    return counts;
  }
  Counts Ever() { return Over("", {0, now() + 1}); }

  Catalog catalog() {
    Catalog result;
    Ask({0, "none", true}, [&](View& view) {
      result = view.state().history;
      return absl::OkStatus();
    });
    return result;
  }

  // In steps, as time really passes.
  void Pass(Duration duration) {
    for (const Duration end = clock_.elapsed + duration; clock_.elapsed < end; Settle()) {
      clock_.elapsed = std::min<Duration>(end, clock_.elapsed + hours(1));
    }
  }
};

// Every increment, by counter and minute.
class RandomHistoryTest : public HistoryTest, public testing::WithParamInterface<const char*> {
 protected:
  uint64_t Below(uint64_t limit) { return random_() % limit; }

  void Change() {
    const std::string name = fmt::format("{}:{}", "abx"[Below(3)], Below(Below(2) ? 4 : 400));
    const uint64_t choice = Below(100);
    if (choice < 86) {
      const auto delta = static_cast<int64_t>(Below(20)) - 4;
      Hit(name, delta);
      if (name[0] == 'b' || (name[0] == 'a' && !expiring_.contains(name))) {
        model_[name][now()] += delta;
      }
      existing_.insert(name);
    } else if (choice < 90) {
      Write(name, [](Keyspace& keyspace, const Key& key) {
        keyspace.Write(keyspace.Read(key), Value::Counter(77));
      });
      existing_.insert(name);
      expiring_.erase(name);
    } else if (choice < 95) {
      Write(name, choice == 94 ? Forget : Delete);
      if (choice == 94) model_.erase(name);
      existing_.erase(name);
      expiring_.erase(name);
    } else if (existing_.contains(name)) {
      Expire(name, InAYear());
      expiring_.insert(name);
      auto& minutes = model_[name];
      const Minute from = MinuteAt(clock_.UnixMs() - Deltas::kExpiryReachMs);
      if (name[0] == 'a') minutes.erase(minutes.lower_bound(from), minutes.end());
    }
  }

  Count Expected(const std::string& name, Minute from, Minute to) {
    Count sum = 0;
    const auto& minutes = model_[name];
    for (auto it = minutes.lower_bound(from); it != minutes.lower_bound(to); ++it)
      sum += it->second;
    return sum;
  }

  Span PickSpan() {
    const auto back = static_cast<Minute>(Below(std::array{20, 300, 6000, 40'000}[Below(4)]));
    return {now() - back, now() - back + 1 + static_cast<Minute>(Below(back + 5))};
  }

  void CheckPeriod() {
    const Span asked = PickSpan();
    const std::string prefix = std::array{"", "a:", "b:1"}[Below(3)];
    std::optional<Span> used;
    const Counts found = Over(prefix, asked, &used);
    const Minute kept_from = now() - options_.history.keep[kDays].count();
    if (!used) {
      ASSERT_LE(asked.to, kept_from);
      return;
    }
    ASSERT_TRUE(used->from <= std::max(asked.from, kept_from) && used->to >= asked.to);
    ASSERT_TRUE(used->from > asked.from - 25 * 60 && used->to < asked.to + 25 * 60);
    if (asked.from >= now() - options_.history.keep[kMinutes].count()) {
      ASSERT_EQ(*used, asked);
    }
    Counts expected;
    for (const auto& [name, minutes] : model_) {
      const Count count = Expected(name, used->from, used->to);
      if (name.starts_with(prefix) && count != 0) expected[name] = count;
    }
    ASSERT_TRUE(found == expected) << prefix << " from " << used->from << " to " << used->to;
  }

  void CheckBuckets() {
    const std::string name = fmt::format("{}:{}", "abx"[Below(3)], Below(4));
    const Unit unit = kUnits[Below(3)];
    Calendar& calendar = *calendars_.Find(GetParam());
    const Span span = PickSpan();
    Minute next = span.from;
    for (const KnownBucket& bucket : Buckets(name, unit, span)) {
      const Period period = calendar.PeriodAt(static_cast<CalendarUnit>(unit), next * kMsPerMinute);
      next = period.end_ms / kMsPerMinute;
      ASSERT_EQ(bucket.start * kMsPerMinute, period.start_ms);
      ASSERT_EQ(bucket.count.has_value(), next > now() - options_.history.keep[unit].count());
      ASSERT_TRUE(!bucket.count || *bucket.count == Expected(name, bucket.start, next)) << name;
    }
    ASSERT_GE(next, span.to);
  }

  std::mt19937_64 random_{std::string_view(GetParam()).size()};
  std::map<std::string, std::map<Minute, Count>> model_;
  std::set<std::string> existing_;
  std::set<std::string> expiring_;
  Calendars calendars_;
};

TEST_P(RandomHistoryTest, EveryAnswerEqualsTheIncrementsInItsRange) {
  options_.timezone = GetParam();
  options_.history = {{hours(3), days(2), days(12)}, {"b:"}, {"x:"}};
  options_.compaction.every = days(30);
  options_.memory.fold_bytes = size_t{48} << 10;
  clock_.elapsed = days(66);  // Clocks change in the weeks that follow.
  Open();
  for (int round = 0; round < 160 && !HasFailure(); ++round) {
    for (uint64_t left = Below(Below(8) == 0 ? 300 : 30); left > 0; --left) {
      Change();
      if (Below(4) == 0) clock_.elapsed += seconds(Below(30));
    }
    if (Below(3) != 0) Compact();
    for (int i = 0; i < 4; ++i) {
      CheckPeriod();
      CheckBuckets();
    }
    if (Below(5) == 0) clock_.elapsed += std::chrono::minutes(Below(1500));
    if (Below(20) != 0) continue;
    store_.reset();
    if (Below(2) == 0) {
      ASSERT_TRUE(CompactOffline(scratch_.folder, clock_, options_.memory).ok());
    }
    Open();
  }
  EXPECT_GT(catalog().dropped_until[kHours], 0);
  EXPECT_LT(catalog().runs.size(), 40);
}

INSTANTIATE_TEST_SUITE_P(Zones, RandomHistoryTest,
                         testing::Values("UTC", "Europe/Berlin", "Australia/Lord_Howe"));

TEST_F(HistoryTest, AnExpiryLeavesNothingEvenAcrossAFoldAndAMinute) {
  Open();
  clock_.elapsed += seconds(59);
  Hit("rate");
  for (int i = 0; i < 9; ++i) {  // Enough for a roll-up.
    Hit("plain");
    Compact();
  }
  clock_.elapsed += seconds(2);
  Expire("rate", InAYear());
  Hit("rate");
  EXPECT_TRUE(Ever() == (Counts{{"plain", 9}}));
  Compact();
  EXPECT_TRUE(Ever() == (Counts{{"plain", 9}}));
}

TEST_F(HistoryTest, ABucketHoldsMoreThanATotalCan) {
  Open();
  for (int i = 0; i < 20; ++i) {
    Hit("big", INT64_MAX);
    Write("big", Delete);
    if (i % 2 == 0) Compact();
  }
  EXPECT_TRUE(Buckets("big", kDays, {now(), now() + 1})[0].count == Count{INT64_MAX} * 20);
}

TEST_F(HistoryTest, OldBucketsLeaveTheDiskOfAnIdleStore) {
  options_.history.keep = {hours(1), hours(2), days(1)};
  Open();
  for (int i = 0; i < 3000; ++i) {
    const std::string name = fmt::format("{:x}", std::mt19937_64(i)());
    const Key key(0, name);
    Admit(key);
    Add(store_->keyspace(), key, 1);
    Delete(store_->keyspace(), key);
  }
  Compact();
  const CompactionStats before = store_->stats().compaction;
  EXPECT_GT(before.history_bytes, 40'000);
  Pass(days(2) + hours(1));
  EXPECT_EQ(store_->stats().compaction.history_bytes, 0);
  EXPECT_LT(store_->stats().compaction.totals_bytes, 10'000);
  EXPECT_EQ(Settle(), kNever);
}

TEST_F(HistoryTest, WhatWasDroppedStaysUnknownUnderALongerRetention) {
  options_.history.keep[kMinutes] = hours(1);
  Open();
  const Minute then = now();
  Hit("a");
  Pass(hours(3));
  options_.history.keep[kMinutes] = days(2);
  Open();
  EXPECT_FALSE(Buckets("a", kMinutes, {then, then + 1})[0].count);
  EXPECT_TRUE(Buckets("a", kHours, {then, then + 1})[0].count == 1);
}

TEST_F(HistoryTest, AClockThatIsWronglyAheadErasesNothing) {
  Open();
  Hit("a", 5);
  Compact();
  for (const bool at_start : {false, true}) {
    clock_.jump = days(4000);
    if (at_start) Open();
    Hit("other");
    Pass(std::chrono::minutes(20));
    Compact();
    store_.reset();
    ASSERT_TRUE(CompactOffline(scratch_.folder, clock_, options_.memory).ok());
    clock_.jump = {};
    Open();
    EXPECT_TRUE(Over("a", {now() - 60, now()}) == (Counts{{"a", 5}}));
  }
}

TEST_F(HistoryTest, AChangeOfZoneKeepsTheOldEdges) {
  Open();
  const Minute start = now();  // 08:00 UTC.
  for (int hour = 0; hour < 20; ++hour) {
    Hit("a");
    Pass(hours(1));
  }
  options_.timezone = "Asia/Kolkata";
  Open();
  Hit("a", 100);
  std::vector<std::pair<Minute, int>> found;
  for (const KnownBucket& day : Buckets("a", kDays, {start, now() + 1440})) {
    found.emplace_back(day.start - start, static_cast<int>(*day.count));
  }
  const std::vector<std::pair<Minute, int>> expected = {
      {-8 * 60, 16}, {16 * 60, 4}, {20 * 60, 100}, {34 * 60 + 30, 0}};
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace hitd
