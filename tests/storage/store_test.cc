#include "storage/store.h"

#include <array>
#include <memory>
#include <string>

#include <gtest/gtest.h>

#include "storage/rules/counter.h"
#include "storage/rules/limit.h"
#include "storage/rules/once.h"
#include "storage/rules/values.h"
#include "tests/storage/store_fixture.h"

namespace hitd {
namespace {

using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::seconds;

class StoreTest : public StoreFixture {
 protected:
  bool TryAdd(const std::string& name) {
    if (store_->AdmitWrite(100 + name.size()) != Store::Admission::kAdmitted) Settle();
    if (store_->AdmitWrite(100 + name.size()) != Store::Admission::kAdmitted) return false;
    const Key key(0, name);
    Keyspace& keyspace = Prepare(key);
    if (store_->AdmitWrite(100 + name.size()) != Store::Admission::kAdmitted) return TryAdd(name);
    return Add(keyspace, key, 1).outcome == AddOutcome::kAdded;
  }

  int64_t Total(const std::string& name) {
    const Key key(0, name);
    return Prepare(key).Read(key).value.total;
  }

  // Allowed, remaining and retry after.
  using Answer = std::array<int64_t, 3>;
  Answer Try(int64_t max, std::variant<int64_t, Period> window, int64_t cost = 1) {
    const std::array limits = {Limit{Key(0, "limit"), max, window}};
    Settle();
    Keyspace& keyspace = Prepare(limits[0].key);
    EXPECT_EQ(store_->AdmitWrite(200), Store::Admission::kAdmitted);
    const LimitResult result = ApplyLimits(keyspace, {limits, cost});
    return {result.outcome == LimitResult::Outcome::kAllowed, result.remaining,
            result.retry_after_ms};
  }

  void UseLittleMemory() {
    options_.memory.table_bytes = size_t{512} << 10;
    options_.memory.chunk_bytes = size_t{16} << 10;
  }
};

TEST_F(StoreTest, WantsHardlyATurnWhileIdle) {
  Open();
  EXPECT_EQ(Settle(), kNever);
  ASSERT_TRUE(TryAdd("a"));
  EXPECT_EQ(Settle(), clock_.Now() + seconds(60));
  clock_.elapsed += seconds(60);
  Settle();
  clock_.elapsed += seconds(60);
  EXPECT_EQ(Settle(), clock_.Now() + hours(1));  // To see whether any history has grown old.
  EXPECT_EQ(store_->stats().compaction.count, 1U);
}

TEST_F(StoreTest, AnIntervalSyncIsDueWithinTheIntervalWhateverTheWallClockDoes) {
  options_.sync_interval = milliseconds(100);
  Open();
  const uint64_t syncs = store_->stats().log_syncs;
  ASSERT_TRUE(TryAdd("a"));
  const Instant due = Settle();
  EXPECT_LE(due, clock_.Now() + milliseconds(100));
  clock_.jump = -hours(1000);
  EXPECT_EQ(Settle(), due);
  EXPECT_EQ(store_->stats().log_syncs, syncs);
  clock_.elapsed += due - clock_.Now();
  Settle();
  EXPECT_EQ(store_->stats().log_syncs, syncs + 1);
}

TEST_F(StoreTest, ALongLogStartsACompaction) {
  options_.compaction.log_bytes = 10'000;
  Open();
  ASSERT_TRUE(TryAdd(std::string(9000, 'a')));
  Settle();
  EXPECT_EQ(store_->stats().compaction.count, 0U);
  ASSERT_TRUE(TryAdd(std::string(1000, 'b')));
  Settle();
  Settle();
  EXPECT_EQ(store_->stats().compaction.count, 1U);
}

TEST_F(StoreTest, WritersWaitForACompactionThatFallsBehind) {
  options_.compaction.log_bytes = 10'000;
  Open();
  executor_.folds_stuck = true;
  const std::string name(1000, 'a');
  int added = 0;
  for (; added < 100 && TryAdd(name); ++added) Settle();
  EXPECT_LT(store_->stats().log_bytes, 32'000U);
  EXPECT_EQ(Total(name), added);
  executor_.folds_stuck = false;
  EXPECT_TRUE(TryAdd(name));
}

TEST_F(StoreTest, CountersInUseStayWhileOthersPassThrough) {
  UseLittleMemory();
  Open();
  constexpr int kCold = 40'000;
  for (int i = 0; i < kCold; ++i) {
    ASSERT_TRUE(TryAdd("cold" + std::to_string(i)));
    if (i % 200 == 0) Settle();
  }
  for (int i = 0; i < 300; ++i) ASSERT_TRUE(TryAdd("hot" + std::to_string(i % 100)));
  Compact();
  for (int i = 0; i < kCold; ++i) {
    ASSERT_EQ(Total("cold" + std::to_string(i)), 1);
    const std::string hot = "hot" + std::to_string(i / 10 % 100);
    ASSERT_TRUE(store_->keyspace().IsResident(Key(0, hot))) << i;
    if (i % 10 == 0) Total(hot);
  }
  EXPECT_GT(store_->stats().evictions, uint64_t{kCold});
  EXPECT_LE(store_->stats().table_bytes, options_.memory.table_bytes / 8 * 9);
}

TEST_F(StoreTest, DeletedCountersLeaveMemoryOnceFolded) {
  Open();
  for (int i = 0; i < 1000; ++i) {
    const std::string name = std::to_string(i);
    ASSERT_TRUE(TryAdd(name));
    ASSERT_TRUE(Delete(store_->keyspace(), Key(0, name)));
  }
  Settle();
  EXPECT_EQ(store_->stats().keys_in_memory, 1000U);
  Compact();
  EXPECT_EQ(store_->stats().keys_in_memory, 0U);
  EXPECT_TRUE(store_->keyspace().HoldsEveryKey());
}

TEST_F(StoreTest, AWriterOutlivesALeapOfTheClockAndThenLeavesTheDisk) {
  Open();
  const Key writer(kWriterSpace, "w");
  const auto is_remembered = [&] {
    return CheckOnce(Prepare(writer), writer, 1).verdict == OnceCheck::Verdict::kRepeat;
  };
  ASSERT_EQ(store_->AdmitWrite(200), Store::Admission::kAdmitted);
  RememberOnce(Prepare(writer), writer, 1, "result", 60'000);

  clock_.jump = hours(1000);
  EXPECT_FALSE(is_remembered());
  Compact();
  clock_.jump = {};
  Open();
  EXPECT_TRUE(is_remembered());

  clock_.elapsed = seconds(61);
  Settle();
  Compact();
  Open();
  EXPECT_EQ(store_->stats().keys_in_memory, 0U);
}

TEST_F(StoreTest, ASlidingWindowIsExactToTheMillisecond) {
  Open();
  EXPECT_EQ(Try(3, 1000), (Answer{1, 2, 0}));
  clock_.elapsed = milliseconds(400);
  EXPECT_EQ(Try(3, 1000, 2), (Answer{1, 0, 0}));
  clock_.elapsed = milliseconds(999);
  EXPECT_EQ(Try(3, 1000), (Answer{0, 0, 1}));
  clock_.elapsed = milliseconds(1000);
  EXPECT_EQ(Try(3, 1000, 2), (Answer{0, 1, 400}));
  EXPECT_EQ(Try(3, 1000), (Answer{1, 0, 0}));
}

TEST_F(StoreTest, AWindowThatGrowsKeepsTheEventsForWhichItDenied) {
  Open();
  EXPECT_EQ(Try(1, 1000), (Answer{1, 0, 0}));
  EXPECT_EQ(Try(1, 60'000), (Answer{0, 0, 60'000}));
  clock_.elapsed = seconds(59);
  EXPECT_EQ(Try(1, 60'000), (Answer{0, 0, 1000}));
}

TEST_F(StoreTest, AClockSetBackLocksNobodyOutForLongerThanTheWindow) {
  Open();
  EXPECT_EQ(Try(1, 1000), (Answer{1, 0, 0}));
  clock_.jump = -hours(1000);
  EXPECT_EQ(Try(1, 1000), (Answer{0, 0, 1000}));
  clock_.elapsed = seconds(1);
  EXPECT_EQ(Try(1, 1000), (Answer{1, 0, 0}));
}

TEST_F(StoreTest, ACalendarLimitStartsAgainWithItsPeriod) {
  Open();
  Calendar calendar(absl::UTCTimeZone());
  const auto current = [&](CalendarUnit unit) { return calendar.PeriodAt(unit, clock_.UnixMs()); };
  // It is 08:00.
  EXPECT_EQ(Try(2, current(CalendarUnit::kDay)), (Answer{1, 1, 0}));
  clock_.elapsed = hours(15);
  EXPECT_EQ(Try(2, current(CalendarUnit::kDay)), (Answer{1, 0, 0}));
  EXPECT_EQ(Try(2, current(CalendarUnit::kDay)), (Answer{0, 0, 3'600'000}));
  EXPECT_EQ(Try(2, current(CalendarUnit::kHour)), (Answer{1, 0, 0}));
  clock_.elapsed = hours(16);
  EXPECT_EQ(Try(2, current(CalendarUnit::kDay)), (Answer{1, 1, 0}));
}

}  // namespace
}  // namespace hitd
