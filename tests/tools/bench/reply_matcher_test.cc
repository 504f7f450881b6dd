#include "tools/bench/reply_matcher.h"

#include <gtest/gtest.h>

#include <string>

namespace hitd::bench {
namespace {

TEST(ReplyMatcherTest, CountsAndSumsHoweverTheStreamIsCut) {
  const std::string stream = "12 :345\r\n0 :5\r\n1000 :50\r\n";
  for (size_t step = 1; step <= stream.size(); ++step) {
    ReplyMatcher matcher("# :#\r\n");
    ReplySums sums{};
    uint32_t replies = 0;
    for (size_t fed = 0; fed < stream.size(); fed += step) {
      replies += matcher.Feed(stream.substr(fed, step), sums).value();
    }
    EXPECT_EQ(replies, 3) << step;
    EXPECT_EQ(sums, (ReplySums{1012, 400, 0})) << step;
  }
}

TEST(ReplyMatcherTest, QuotesAnyOtherReply) {
  ReplySums sums{};
  EXPECT_EQ(ReplyMatcher("#\r\n").Feed("1\r\nNOT_FOUND\r\n", sums).status().message(),
            "the server replied 'NOT_FOUND\\r\\n'");
  EXPECT_FALSE(ReplyMatcher("$2\r\nab\r\n").Feed("$2\r\nac\r\n", sums).ok());
}

}  // namespace
}  // namespace hitd::bench
