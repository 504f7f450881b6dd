#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/views/contents_view.h"
#include "client/cli/views/history_view.h"
#include "client/cli/views/sum_view.h"
#include "client/cli/views/top_view.h"
#include "client/cli/views/watch_view.h"
#include "client/terminal/chart.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int64_t kHour = 3600;
constexpr int64_t kDay = 24 * kHour;
// Berlin's midnight before its clocks go back, on 2026-10-25.
constexpr int64_t kLongDay = 1'792'879'200;

LocalClock Berlin() {
  LocalClock clock = LocalClock::In("Europe/Berlin").value();
  clock.now = kLongDay + 30 * kDay;
  return clock;
}

Output Terminal(size_t columns) {
  return {.format = Format::kTerminal,
          .is_terminal = true,
          .screen = {.columns = columns, .has_unicode = true}};
}

HistoryView Hours(int64_t start, const std::vector<KnownCount>& counts) {
  HistoryView view = {.key = "k", .clock = Berlin(), .series = {{}}};
  for (const KnownCount& count : counts) {
    view.series[0].buckets.push_back({start, count});
    start += kHour;
  }
  return view;
}

TEST(ChartTest, OnlyZeroHasNoBar) {
  const Screen screen = {.has_unicode = true};
  EXPECT_EQ(Bar(0, 0, 4, screen), "");
  EXPECT_EQ(Bar(1, 1e18, 4, screen), "▏");
  EXPECT_EQ(Bar(5, 8, 4, screen), "██▌");
  EXPECT_EQ(Bar(-4, 8, 4, screen), "░░");
  EXPECT_EQ(Bar(8, 8, 4, {}), "####");
  const std::vector<std::optional<double>> rates = {0, 0.01, std::nullopt, 70};
  EXPECT_EQ(Sparkline(rates, screen), "▁▂ █");
}

TEST(HistoryViewTest, TheRepeatedHourShowsTwiceUnderTwoNames) {
  EXPECT_THAT(Render(Hours(kLongDay + kHour, {1, 2, -2, 4}), Terminal(28)).text,
              EndsWith("Sun 2026-10-25\n"
                       "  01:00        1  ██▎\n"
                       "  02:00 CEST   2  ████▌\n"
                       "  02:00 CET   -2  ░░░░░\n"
                       "  03:00        4  █████████\n"
                       "\n"
                       "sum 5   mean 1.2/hour\n"
                       "peak 4   low -2\n"));
}

TEST(HistoryViewTest, ALongDaySaysSo) {
  HistoryView view = Hours(kLongDay, {7});
  view.by = Resolution::kDay;
  EXPECT_THAT(Render(view, Terminal(80)).text,
              AllOf(HasSubstr("2026-10-25 00:00 to 2026-10-26 00:00"),
                    HasSubstr("Sun 2026-10-25 (25h)  7")));
}

TEST(HistoryViewTest, UnknownIsNeverZero) {
  const HistoryView view = Hours(kLongDay - kDay, {std::nullopt, std::nullopt, 0, 6});
  EXPECT_THAT(Render(view, Terminal(80)).text,
              AllOf(HasSubstr("  00:00  unknown  for 2 hours\n  02:00        0\n"),
                    HasSubstr("mean 3.0/hour"), HasSubstr("Try --by day")));
  EXPECT_THAT(Render(view, {}).text, HasSubstr("2026-10-24T01:00:00+02:00\tunknown\n"));
  EXPECT_THAT(Render(view, {.format = Format::kCsv}).text, HasSubstr("T01:00:00+02:00,\n"));
  EXPECT_THAT(Render(view, {.format = Format::kJson}).text,
              AllOf(HasSubstr(R"("complete":false)"), HasSubstr(R"("count":null)")));
}

TEST(HistoryViewTest, OnlyALongLullIsFolded) {
  EXPECT_THAT(Render(Hours(kLongDay - kDay, {0, 0, 0, 0, 0, 0, 0, 1, 0, 0}), Terminal(80)).text,
              AllOf(HasSubstr("  00:00  0  for 7 hours\n  07:00  1"),
                    HasSubstr("  08:00  0\n  09:00  0\n")));
}

TEST(TopViewTest, SharesAreOfAllCountersAndWideKeysLineUp) {
  const TopView view = {.rows = {{"привет", 600}, {"你好", 300}}, .sum = 1000, .counters = 5};
  EXPECT_EQ(Render(view, Terminal(36)).text,
            "Top 2 of 5 counters\n"
            "\n"
            "KEY       TOTAL   SHARE\n"
            "привет      600   60.0%  ██████████\n"
            "你好        300   30.0%  █████\n"
            "3 others    100   10.0%\n"
            "sum       1,000  100.0%\n");
}

TEST(TopViewTest, NegativeCountsLeaveNoShares) {
  const TopView view = {.rows = {{"a", 10}}, .sum = 4, .counters = 2};
  EXPECT_THAT(Render(view, Terminal(80)).text,
              AllOf(Not(HasSubstr("%")), HasSubstr("1 other     -6")));
  EXPECT_THAT(Render(view, {.format = Format::kJson}).text, HasSubstr(R"("share":null)"));
}

TEST(SumViewTest, TellsHowTheUsedRangeDiffers) {
  const auto note = [](std::optional<TimeSpan> used) {
    const CoveredPeriod period = {{kLongDay + 630, kLongDay + kHour}, used, Berlin()};
    return Render(SumView{.period = period}, {}).note;
  };
  EXPECT_EQ(note(TimeSpan{kLongDay + 600, kLongDay + kHour}), "");
  EXPECT_THAT(note(TimeSpan{kLongDay, kLongDay + kHour}),
              HasSubstr("Widened to 2026-10-25 00:00 to 2026-10-25 01:00"));
  EXPECT_THAT(note(TimeSpan{kLongDay + 1200, kLongDay + kHour}),
              HasSubstr("before 2026-10-25 00:20 is unknown"));
  EXPECT_THAT(note(std::nullopt), HasSubstr("That period is unknown"));
}

TEST(ViewsTest, HostsGetAColumnOfTheirOwn) {
  const Output csv = {.format = Format::kCsv};
  EXPECT_EQ(Render(TopView{.by_host = true, .rows = {{"k", 2, "=h"}}, .sum = 2}, csv).text,
            "host,key,count,share,from,to\n'=h,k,2,1.000000,,\n");
  EXPECT_EQ(Render(SumView{.sum = 3, .by_host = true, .parts = {{"a", 1}, {"b", 2}}}, {}).text,
            "a\t1\nb\t2\n");
  ContentsView contents = {.rows = std::vector<ContentsView::Row>(1), .by_host = true};
  contents.rows[0].key = "k";
  contents.rows[0].host = "a";
  contents.rows[0].wide_total = absl::int128(INT64_MAX) * 2;
  EXPECT_EQ(Render(contents, {.format = Format::kJson, .more_json = {{"late", true}}}).text,
            R"([{"host":"a","key":"k","total":18446744073709551614,"late":true}])"
            "\n");
}

TEST(ViewsTest, NoKeyOverflowsOrDrivesTheScreen) {
  const std::string key = "\x1b[2J你好\r\n" + std::string(300, 'x');
  const CoveredPeriod period = {{0, kLongDay}, TimeSpan{kDay, kLongDay}, Berlin()};
  HistoryView history = Hours(kLongDay, {std::nullopt, INT64_MAX, INT64_MIN});
  history.key = key;
  const TopView top = {
      .prefix = key, .period = period, .rows = {{key, INT64_MAX}}, .sum = INT64_MAX};
  const WatchView watch = {
      .prefix = key, .clock = Berlin(), .counters = {{key, INT64_MAX, {1e6, 2e6}}}, .trouble = key};
  for (size_t columns = 40; columns <= 200; columns += 10) {
    const Output output = Terminal(columns);
    std::vector<std::string> lines =
        absl::StrSplit(Render(history, output).text + Render(top, output).text +
                           Render(SumView{key, period, 1}, output).text,
                       '\n');
    for (const std::string& line : WatchFrame(watch, output.screen)) lines.push_back(line);
    for (const std::string& line : lines) {
      EXPECT_EQ(Printable(line), line);
      EXPECT_LE(DisplayWidth(line), columns) << line;
    }
  }
}

}  // namespace
}  // namespace hitd
