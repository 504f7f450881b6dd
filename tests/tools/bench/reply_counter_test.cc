#include "tools/bench/reply_counter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace hitd::bench {
namespace {

TEST(ReplyCounterTest, CountsNoReplyEarlyAndLosesNoneHoweverTheStreamIsCut) {
  std::string stream;
  std::vector<size_t> ends;
  for (int i = 0; i < 20; ++i) {
    for (const char* reply :
         {":1\r\n", "$-1\r\n", "$2\r\n-5\r\n", ":-12\r\n", "$10\r\n1234567890\r\n"}) {
      ends.push_back(stream.append(reply).size());
    }
  }
  for (size_t step = 1; step <= stream.size(); ++step) {
    ReplyCounter counter;
    int64_t counted = 0;
    for (size_t fed = 0; fed < stream.size(); fed += step) {
      counted += counter.Feed(stream.substr(fed, step)).value();
      const int64_t whole = std::ranges::upper_bound(ends, fed + step) - ends.begin();
      const bool at_line_end = stream[std::min(fed + step, stream.size()) - 1] == '\n';
      ASSERT_LE(counted, whole) << "at " << fed << " in steps of " << step;
      ASSERT_GE(counted, at_line_end ? whole : whole - 1)
          << "at " << fed << " in steps of " << step;
    }
  }
}

TEST(ReplyCounterTest, QuotesAnErrorAnywhereInALongRead) {
  constexpr int kReplies = 300;
  for (int position = 0; position < kReplies; ++position) {
    std::string stream;
    for (int i = 0; i < kReplies; ++i) stream += i == position ? "-MISCONF no room\r\n" : ":7\r\n";
    ASSERT_EQ(ReplyCounter().Feed(stream).status().message(),
              "the server replied '-MISCONF no room'");
  }
}

TEST(ReplyCounterTest, NoticesAnErrorCutAfterItsDash) {
  ReplyCounter counter;
  EXPECT_EQ(counter.Feed(":1\r\n-").value(), 1);
  EXPECT_FALSE(counter.Feed("E").ok());
}

TEST(ReplyCounterTest, RefusesRepliesThatAreNotNumbers) {
  EXPECT_FALSE(ReplyCounter().Feed("+QUEUED\r\n").ok());
  EXPECT_FALSE(ReplyCounter().Feed("$1\r\n\xff\r\n").ok());
}

}  // namespace
}  // namespace hitd::bench
