#include "client/cli/line_counter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

namespace hitd {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using Totals = std::map<std::string, int64_t>;

class LineCounterTest : public ::testing::Test {
 protected:
  absl::Status Apply(std::span<const Client::Increment> increments) {
    if (!failure_.ok()) return failure_;
    ++batches_;
    for (const auto& [key, delta] : increments) totals_[std::string(key)] += delta;
    return absl::OkStatus();
  }

  std::string ErrorOfFeeding(const std::string& bytes) {
    return std::string(counter_.Feed(bytes).message());
  }

  absl::Status failure_;
  int batches_ = 0;
  Totals totals_;
  LineCounter counter_{[this](auto increments) { return Apply(increments); }};
  const std::string longest_key_ = std::string(RequestBudget::kMaxKeyBytes, 'k');
};

TEST_F(LineCounterTest, RepeatedKeysShareOneBatch) {
  for (int i = 0; i < 100'000; ++i) ASSERT_TRUE(counter_.Feed("a\nb\n").ok());
  ASSERT_TRUE(counter_.Finish().ok());
  EXPECT_EQ(totals_, (Totals{{"a", 100'000}, {"b", 100'000}}));
  EXPECT_EQ(batches_, 1);
}

TEST_F(LineCounterTest, WindowsTextReadsTheSameWhereverItIsCut) {
  const std::string text = "\xef\xbb\xbfx\r\n\r\n \t\n y \n\xef\xbb\xbfx\n\0\xff\nx"s;
  for (const char byte : text) ASSERT_TRUE(counter_.Feed({&byte, 1}).ok());
  ASSERT_TRUE(counter_.Finish().ok());
  EXPECT_EQ(totals_, (Totals{{"x", 3}, {" y ", 1}, {"\0\xff"s, 1}}));
  EXPECT_EQ(counter_.progress().lines_counted, 7);
  EXPECT_EQ(counter_.progress().hits, 5);
}

TEST_F(LineCounterTest, AnUnfinishedLineIsNotShippedEarly) {
  ASSERT_TRUE(counter_.Feed("whole\nha").ok());
  ASSERT_TRUE(counter_.Ship().ok());
  EXPECT_EQ(totals_, (Totals{{"whole", 1}}));
  EXPECT_FALSE(counter_.has_unshipped_lines());
}

TEST_F(LineCounterTest, AFullBatchLosesNoLine) {
  Totals expected;
  for (int i = 0; i < 20'000; ++i) {
    const std::string key = std::to_string(i % 9'000);
    ++expected[key];
    ASSERT_TRUE(counter_.Feed(key + '\n').ok());
  }
  ASSERT_TRUE(counter_.Finish().ok());
  EXPECT_EQ(totals_, expected);
  EXPECT_GT(batches_, 1);
}

TEST_F(LineCounterTest, AnOverlongLineStopsAfterThoseBeforeIt) {
  EXPECT_THAT(ErrorOfFeeding(longest_key_ + "\r\n\n" + longest_key_ + "k\nlater\n"),
              HasSubstr("line 3 is too long"));
  EXPECT_EQ(totals_, (Totals{{longest_key_, 1}}));
  EXPECT_EQ(counter_.progress().lines_counted, 2);
}

TEST_F(LineCounterTest, AnEndlessLineIsNotBuffered) {
  ASSERT_TRUE(counter_.Feed(longest_key_).ok());
  EXPECT_THAT(ErrorOfFeeding(longest_key_), HasSubstr("line 1 is too long"));
}

TEST_F(LineCounterTest, Utf16IsRefused) {
  EXPECT_THAT(ErrorOfFeeding("\xff\xfex\0\n\0"s), HasSubstr("UTF-16"));
  EXPECT_EQ(batches_, 0);
}

TEST_F(LineCounterTest, LinesEndedByCarriageReturnsDoNotBecomeOneKey) {
  ASSERT_TRUE(counter_.Feed("a\rb\r").ok());
  EXPECT_THAT(std::string(counter_.Finish().message()), HasSubstr("carriage return"));
  EXPECT_EQ(batches_, 0);
}

TEST_F(LineCounterTest, ALostReplyPutsItsLinesInDoubt) {
  ASSERT_TRUE(counter_.Feed("a\nb\n").ok());
  ASSERT_TRUE(counter_.Ship().ok());
  failure_ = absl::UnknownError("lost");
  ASSERT_TRUE(counter_.Feed("c\n\nd\n").ok());
  EXPECT_EQ(counter_.Finish(), failure_);
  EXPECT_EQ(counter_.progress().lines_counted, 2);
  EXPECT_EQ(counter_.progress().lines_in_doubt, 3);
}

TEST_F(LineCounterTest, ARefusedBatchLeavesNoDoubt) {
  failure_ = absl::FailedPreconditionError("ERR overflow");
  ASSERT_TRUE(counter_.Feed("a\n").ok());
  EXPECT_EQ(counter_.Finish(), failure_);
  EXPECT_EQ(counter_.progress().lines_counted, 0);
  EXPECT_EQ(counter_.progress().lines_in_doubt, 0);
}

}  // namespace
}  // namespace hitd
