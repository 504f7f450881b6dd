#include "client/terminal/csv.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

namespace hitd {
namespace {

std::string TextField(std::string_view text) {
  std::string line;
  AppendCsvText(line, text);
  return line;
}

std::string CountField(absl::int128 count) {
  std::string line;
  AppendCsvCount(line, count);
  return line;
}

TEST(CsvTest, WhatASpreadsheetWouldChangeIsGuardedAndComesBack) {
  for (const std::string text :
       {"=1+1", "+1",   "-x",   "@SUM(A1)", "007",   "1-2",   "1e5", ".5", "(7)",  "$3",
        "€3",   "#N/A", "TRUE", "false",    "SEPT2", "mar-1", "＝1", "'",  "'tis", "''=1"}) {
    const std::string field = TextField(text);
    EXPECT_EQ(field, std::string(1, '\'').append(text));
    EXPECT_EQ(WithoutCsvGuard(field), text);
  }
  EXPECT_EQ(TextField("\t=1"), "\"'\t=1\"");
}

TEST(CsvTest, OrdinaryKeysAreLeftAlone) {
  for (const char* text : {"/index.html", "page:1", "a=b", "market1", "may", "truer", "привет"}) {
    EXPECT_EQ(TextField(text), text);
  }
}

TEST(CsvTest, AnApostropheThatIsNoGuardStays) { EXPECT_EQ(WithoutCsvGuard("'tis"), "'tis"); }

TEST(CsvTest, SeparatorsAreQuoted) {
  EXPECT_EQ(TextField(""), R"("")");
  EXPECT_EQ(TextField(R"(a,"b")"), R"("a,""b""")");
  EXPECT_EQ(TextField("a;=1"), R"("a;=1")");
  EXPECT_EQ(TextField("a\r\n=1"), "\"a\r\n=1\"");
}

TEST(CsvTest, OnlyCountsThatWouldBeRoundedAreGuarded) {
  EXPECT_EQ(CountField(-999'999'999'999'999), "-999999999999999");
  EXPECT_EQ(CountField(1'000'000'000'000'000), "'1000000000000000");
  EXPECT_EQ(WithoutCsvGuard(CountField(INT64_MIN)), "-9223372036854775808");
}

}  // namespace
}  // namespace hitd
