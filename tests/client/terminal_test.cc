#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

TEST(TextTest, OrdinaryTextIsKept) { EXPECT_EQ(Printable("a\\b привет 你好"), "a\\b привет 你好"); }

TEST(TextTest, NothingDrivesTheTerminal) {
  EXPECT_EQ(Printable("\x1b[2J\r\n\0\x7f"s), R"(\x1b[2J\x0d\x0a\x00\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
}

TEST(TextTest, BrokenUtf8IsSpelledOut) {
  EXPECT_EQ(Printable("\xff-\xc0\x80-\xe4\xbd"), R"(\xff-\xc0\x80-\xe4\xbd)");
}

TEST(TextTest, WidthCountsColumns) {
  EXPECT_EQ(DisplayWidth("привет"), 6);
  EXPECT_EQ(DisplayWidth("你好"), 4);
  EXPECT_EQ(DisplayWidth("e\u0301"), 1);
  EXPECT_EQ(DisplayWidth("\n"), 4);
}

TEST(TextTest, ShorteningKeepsBothEndsAndNeverOverflows) {
  EXPECT_EQ(Shortened("/api/users/42", 13), "/api/users/42");
  EXPECT_EQ(Shortened("/api/users/42", 8, "…"), "/api…/42");
  for (size_t columns = 1; columns < 20; ++columns) {
    EXPECT_LE(DisplayWidth(Shortened("你好a\n世界b", columns)), columns);
  }
}

TEST(TableTest, AlignsByDisplayWidth) {
  Table table({Table::Align::kLeft, Table::Align::kRight});
  table.AddRow({"KEY", "TOTAL"});
  table.AddRow({"привет", "1"});
  table.AddRow({"你好", "-1,000"});
  EXPECT_EQ(table.Render(),
            "KEY      TOTAL\n"
            "привет       1\n"
            "你好    -1,000\n");
}

TEST(TableTest, ANarrowTerminalShortensKeysAndNeverNumbers) {
  Table table({Table::Align::kLeft, Table::Align::kRight});
  table.AddRow({"abcdefghijklmnop", "123,456"});
  EXPECT_EQ(table.Lines(18, "…")[0], "abcd…mnop  123,456");
  EXPECT_EQ(table.Lines(1, "…")[0], "abcd…nop  123,456");
}

TEST(QuantitiesTest, Counts) {
  EXPECT_EQ(FormatCount(-999), "-999");
  EXPECT_EQ(FormatCount(INT64_MIN), "-9,223,372,036,854,775,808");
  EXPECT_EQ(FormatCount(1, "line"), "1 line");
  EXPECT_EQ(FormatCount(1000, "line"), "1,000 lines");
}

TEST(QuantitiesTest, Bytes) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(1536), "1.5 KiB");
  EXPECT_EQ(FormatBytes((1 << 20) - 1), "1.0 MiB");
  EXPECT_EQ(FormatBytes(UINT64_MAX), "16.0 EiB");
}

TEST(QuantitiesTest, Durations) {
  EXPECT_EQ(FormatDuration(-5s), "0s");
  EXPECT_EQ(FormatDuration(61s), "1m 1s");
  EXPECT_EQ(FormatDuration(3h + 5min), "3h 5m");
  EXPECT_EQ(FormatDuration(49h), "2d 1h");
}

TEST(ProgressTest, ShowsTheShareDone) {
  EXPECT_EQ(ProgressLine("Copying", 512, 2048, 79),
            "Copying [######                  ]  25%  512 B of 2.0 KiB");
}

TEST(ProgressTest, DropsTheBarWhenNarrowAndStopsAtAHundred) {
  EXPECT_EQ(ProgressLine("Copying", 0, 0, 20), "Copying 100%");
  EXPECT_EQ(ProgressLine("Copying", 9, 3, 20), "Copying 100%");
}

}  // namespace
}  // namespace hitd
