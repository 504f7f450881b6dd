#include "tools/bench/requests.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <vector>

namespace hitd::bench {
namespace {

TEST(RequestsTest, PadsKeysToTheirLength) {
  EXPECT_EQ(KeyName({.prefix = "bench:", .length_bytes = 16}, 42), "bench:0000000042");
  EXPECT_EQ(KeyName({.prefix = "", .length_bytes = 3}, 999), "999");
}

TEST(RequestsTest, RefusesKeysTooShortToDiffer) {
  EXPECT_TRUE(CheckKeysFit({.prefix = "k", .count = 1000, .length_bytes = 4}).ok());
  EXPECT_FALSE(CheckKeysFit({.prefix = "k", .count = 1001, .length_bytes = 4}).ok());
  EXPECT_FALSE(CheckKeysFit({.prefix = "longer", .count = 1, .length_bytes = 4}).ok());
}

TEST(RequestsTest, SendsOnlyAsManyAsThereAreKeys) {
  RequestBuffer buffer({.keys = {.prefix = "k", .count = 100, .length_bytes = 3}, .pipeline = 3});
  EXPECT_EQ(buffer.Fill(std::vector<uint32_t>{7, 99}),
            "*2\r\n$4\r\nINCR\r\n$3\r\nk07\r\n*2\r\n$4\r\nINCR\r\n$3\r\nk99\r\n");
}

TEST(RequestsTest, SpellsKeysAsKeyNameDoesWithNoDigitLeftOver) {
  for (const uint32_t count : {1U, 10U, 10'000U, 10'001U, 123'456'789U, 4'294'967'295U}) {
    for (uint32_t length = 2; length <= 20; ++length) {
      const KeySpace keys = {.prefix = "k", .count = count, .length_bytes = length};
      if (!CheckKeysFit(keys).ok()) continue;
      RequestBuffer buffer({.command = Command::kGet, .keys = keys});
      for (const uint32_t key : {count - 1, 0U, count / 3}) {
        ASSERT_EQ(buffer.Fill({&key, 1}),
                  fmt::format("*2\r\n$3\r\nGET\r\n${}\r\n{}\r\n", length, KeyName(keys, key)));
      }
    }
  }
}

}  // namespace
}  // namespace hitd::bench
