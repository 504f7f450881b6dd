#include <memory>
#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "daemon/monitoring/escape.h"
#include "daemon/monitoring/unanswered_errors.h"
#include "storage/log/sync_stats.h"

namespace hitd::daemon {
namespace {

using ::testing::HasSubstr;

TEST(Escape, KeepsText) { EXPECT_EQ(Escape("it's \"café\" 日本 🎲"), "it's \"café\" 日本 🎲"); }

TEST(Escape, TellsAnEscapeFromItsSpelling) {
  EXPECT_EQ(Escape("\n"), R"(\x0a)");
  EXPECT_EQ(Escape(R"(\x0a)"), R"(\\x0a)");
}

TEST(Escape, SpellsOutWhatIsNotSafeUtf8) {
  EXPECT_EQ(Escape("\x80"), R"(\x80)");
  EXPECT_EQ(Escape("\xe2\x82"), R"(\xe2\x82)");
  EXPECT_EQ(Escape("\xc3z"), R"(\xc3z)");
  EXPECT_EQ(Escape("\xc1\x81"), R"(\xc1\x81)");                  // An overlong A.
  EXPECT_EQ(Escape("\xed\xa0\x80"), R"(\xed\xa0\x80)");          // A surrogate.
  EXPECT_EQ(Escape("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // Past Unicode.
  EXPECT_EQ(Escape("\xc2\x9b"), R"(\xc2\x9b)");                  // Starts a control sequence.
  EXPECT_EQ(Escape("\xe2\x80\xa8"), R"(\xe2\x80\xa8)");          // Ends a line.
}

TEST(Distribution, CoversWithTheLeastBoundAndNeverPassesTheLargestValue) {
  Distribution times = SyncStats().time_us;
  EXPECT_EQ(times.Covering(50), 0);
  for (int i = 0; i < 98; ++i) times.Add(200);
  times.Add(201);
  times.Add(60'000'000);
  EXPECT_EQ(times.Covering(98), 200);
  EXPECT_EQ(times.Covering(99), 500);
  EXPECT_EQ(times.Covering(100), 60'000'000);
}

class UnansweredErrorsTest : public ::testing::Test, public Clock {
 protected:
  UnansweredErrorsTest() {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "test", std::make_shared<spdlog::sinks::ostream_sink_st>(log_)));
  }
  ~UnansweredErrorsTest() override { spdlog::set_default_logger(usual_logger_); }

  Instant Now() const override { return now_; }
  std::string TakeLog() { return std::exchange(log_, {}).str(); }

  Instant now_{std::chrono::hours(1)};
  std::ostringstream log_;
  std::shared_ptr<spdlog::logger> usual_logger_ = spdlog::default_logger();
  UnansweredErrors errors_{*this};
};

TEST_F(UnansweredErrorsTest, LogsAgainAfterAFloodWithTheWholeCount) {
  for (int i = 0; i < 500; ++i) errors_.Note({"incr"}, "ERR no");
  EXPECT_EQ(std::ranges::count(TakeLog(), '\n'), UnansweredErrors::kLinesPerPeriod);
  now_ += UnansweredErrors::kPeriod;
  errors_.Note({"exec"}, "ERR no", 2);
  EXPECT_THAT(TakeLog(), HasSubstr("exec: ERR no (502 so far)"));
}

TEST_F(UnansweredErrorsTest, NamesTheUsersKeyAndCutsALongOne) {
  const std::string name(kMaxNameBytes, 'k');
  const std::array keys = {Key(kWriterSpace, "writer"), Key(3, name)};
  errors_.Note({"hit.once", keys}, "ERR no");
  EXPECT_THAT(TakeLog(), HasSubstr('"' + name.substr(0, 256) + "...\" in database 3"));
}

}  // namespace
}  // namespace hitd::daemon
