#include "tests/simulation/simulation.h"

#include <algorithm>
#include <set>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include "tests/simulation/disk/disk_image.h"
#include "tests/simulation/driver.h"

namespace hitd::simulation {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

// An honest disk passes these, so a failure among them is the sabotage's doing.
constexpr uint64_t kFirstSeed = 1;
constexpr uint64_t kQuickCuts = 1000;

class SimulationTest : public testing::Test {
 protected:
  SimulationTest() { spdlog::set_level(spdlog::level::off); }

  static void ExpectCaught(Sabotage sabotage, const char* symptom) {
    Journal journal;
    EXPECT_THAT(Simulate(kFirstSeed, kQuickCuts, journal, sabotage),
                Optional(AllOf(ContainsRegex(symptom), HasSubstr("hitd-simulation --seed"))));
  }
};

TEST_F(SimulationTest, EveryPromiseHoldsAndEveryPathIsTaken) {
  Journal journal;
  const std::optional<std::string> failure = Simulate(kFirstSeed, kQuickCuts, journal);
  ASSERT_FALSE(failure) << *failure;
  for (const char* name : {"power cuts during creation",
                           "power cuts during recovery",
                           "power cuts during a turn",
                           "power cuts during a log job",
                           "power cuts during a fold",
                           "power cuts during RocksDB's flush",
                           "power cuts during RocksDB's compaction",
                           "power cuts during offline compaction",
                           "kills",
                           "short writes",
                           "failed syncs of a segment",
                           "failed syncs of a directory",
                           "failed syncs of a table file",
                           "failed syncs of a MANIFEST",
                           "writes that found no room",
                           "refused writes",
                           "jumps of the wall clock",
                           "frame syncs in a turn",
                           "frame syncs in a log job",
                           "folds",
                           "fold steps after the first",
                           "fold steps in recovery",
                           "turns in which writers waited for a fold",
                           "evictions",
                           "cold loads",
                           "warm-ups in the background",
                           "changes that a crash took back",
                           "retries that had been counted",
                           "audits of the writers' totals",
                           "reads of a key that had expired",
                           "changes of an expiry",
                           "expired keys deleted",
                           "expired writers deleted",
                           "audits after every expiry",
                           "joins before a long value",
                           "joins behind a long value",
                           "join after a cold load",
                           "joins over the quota",
                           "flushed keys",
                           "flush beside a load",
                           "flush during the warm-up",
                           "flush between hits after a cold load",
                           "actions that limits allowed",
                           "actions that limits denied",
                           "changes of a long limit",
                           "limits with events ahead of the clock",
                           "limit after a cold load",
                           "additions that a bound refused",
                           "additions that stopped at a bound",
                           "new versions",
                           "transaction after a cold load",
                           "watches of a key that changed and was evicted",
                           "watches of a key that was only evicted",
                           "watches of a key that expired or was flushed",
                           "keys that scans listed",
                           "scans beside a fold",
                           "scans of the unfolded log",
                           "scans that saw a whole fold pass",
                           "fold steps in offline compaction",
                           "buckets that were added up",
                           "runs of days that were read",
                           "reads of the feed",
                           "clean stops"}) {
    EXPECT_GT(journal.total(name), 0) << name;
  }
}

TEST_F(SimulationTest, ASeedReplays) {
  const auto digest_of = [](uint64_t seed) {
    Journal journal;
    EXPECT_EQ(Simulate(seed, 100, journal), std::nullopt);
    return journal.digest();
  };
  const uint64_t first = digest_of(7);
  EXPECT_NE(digest_of(8), first);
  EXPECT_EQ(digest_of(7), first);
}

TEST_F(SimulationTest, FailsWithoutTheFrameSync) {
  ExpectCaught(Sabotage::kFrameSync, "was acknowledged|was synced and is now unreadable");
}

TEST_F(SimulationTest, FailsWithoutTheSealSync) {
  // Where the next segment's frames are lost too, its number comes again, and so do its versions.
  ExpectCaught(Sabotage::kSealSync, "stops short, yet the log goes on|version .* repeats");
}

TEST_F(SimulationTest, FailsWithoutTheDirectorySyncAfterACreate) {
  ExpectCaught(Sabotage::kSegmentDirectorySync, "seg is missing");
}

TEST_F(SimulationTest, FailsWithoutTheFoldSyncs) {
  ExpectCaught(Sabotage::kFoldSyncs, "totals is damaged|seg is missing");
}

// Too narrow for random faults to find: the room runs out beside one fold, the writer needs the
// next, and no other client causes a turn.
TEST_F(SimulationTest, AWriterThatWaitsForASecondFoldGetsIt) {
  using std::chrono_literals::operator""h;
  using std::chrono_literals::operator""ms;
  constexpr size_t kMoreThanReservedBytes = size_t{512} << 10;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Journal journal;
    World world(seed, Sabotage::kNone, journal);
    Driver driver(world, {.compaction = {.every = 1h}});
    ASSERT_TRUE(driver.Open().ok());
    const auto write = [&](size_t value_bytes) {
      OnceWriter& writer = world.workload.writers().front();
      Command command = world.workload.Once(writer);
      ++writer.next;
      command.value_bytes = value_bytes;
      bool replied = false;
      driver.Send(
          command, [] {}, [&] { replied = true; });
      return driver.RunUntil([&] { return replied; });
    };
    ASSERT_TRUE(write(100));
    driver.Compact([] {});
    ASSERT_TRUE(write(100));
    ASSERT_TRUE(write(100));
    world.disk.BeginProcess({.fill_at_operation = 1,
                             .room_when_full_bytes = kMoreThanReservedBytes,
                             .full_for = 900ms});
    ASSERT_TRUE(write(100));
    EXPECT_TRUE(write(kMoreThanReservedBytes));
  }
}

// Everything that many power cuts leave of `file`, with a dot for each zero.
std::set<std::string> Outcomes(const FileImage& file) {
  Random random(1);
  std::set<std::string> outcomes;
  for (int i = 0; i < 300; ++i) {
    FileImage copy = file;
    copy.CutPower(random);
    std::string bytes = copy.bytes();
    std::ranges::replace(bytes, '\0', '.');
    outcomes.insert(bytes);
  }
  return outcomes;
}

TEST(DiskImageTest, APowerCutTearsOnlyWhatWasNotSynced) {
  FileImage file(2);
  file.Write(0, "abc");
  file.Sync();
  file.Write(3, "de");
  EXPECT_THAT(Outcomes(file),
              ElementsAre("abc", "abc.", "abc..", "abc.e", "abcd", "abcd.", "abcde"));
}

TEST(DiskImageTest, AFailedSyncCanLoseSectorsUntilTheyAreWrittenAgain) {
  Random random(1);
  std::set<std::string> outcomes;
  for (int i = 0; i < 100; ++i) {
    FileImage file(2);
    file.Write(0, "abc");
    file.FailSync(random);
    file.Write(3, "d");
    file.Sync();
    EXPECT_EQ(file.bytes(), "abcd");
    outcomes.merge(Outcomes(file));
  }
  EXPECT_THAT(outcomes, ElementsAre("..cd", "abcd"));
}

TEST(DiskImageTest, APowerCutUndoesEachDirectoryChangeOnItsOwn) {
  DirectoryImage directory;
  directory.Apply({.added = "a", .node = 1});
  directory.Sync();
  directory.Apply({.added = "c", .node = 2});
  directory.Apply({.removed = "a", .added = "b", .node = 1});
  Random random(1);
  std::set<std::string> outcomes;
  for (int i = 0; i < 100; ++i) {
    DirectoryImage copy = directory;
    copy.CutPower(random);
    std::string names;
    for (const auto& [name, node] : copy.entries()) names += name;
    outcomes.insert(names);
  }
  EXPECT_THAT(outcomes, ElementsAre("a", "ac", "b", "bc"));
}

}  // namespace
}  // namespace hitd::simulation
