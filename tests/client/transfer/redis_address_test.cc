#include "client/cli/transfer/redis/redis_address.h"

#include <gtest/gtest.h>

namespace hitd {
namespace {

std::string Parsed(const std::string& text) {
  const absl::StatusOr<RedisAddress> address = ParseRedisAddress("it", text);
  if (!address.ok()) return std::string(address.status().message());
  return address->Name() + " " + std::to_string(address->database.value_or(0)) + " " +
         address->user + " " + address->password;
}

TEST(RedisAddress, TakesTheUsualForms) {
  EXPECT_EQ(Parsed("cache"), "cache:6379 0  ");
  EXPECT_EQ(Parsed("[::1]:7000"), "[::1]:7000 0  ");
  EXPECT_EQ(Parsed("::1"), "[::1]:6379 0  ");
  EXPECT_EQ(Parsed("./a:b"), "./a:b 0  ");
  EXPECT_EQ(Parsed("redis://ann:p%40@ss@cache:7000/3"), "cache:7000 3 ann p@@ss");
  EXPECT_EQ(Parsed("redis://secret@cache/"), "cache:6379 0  secret");
  EXPECT_EQ(Parsed("unix://:secret@/run/r.sock?db=2"), "/run/r.sock 2  secret");
}

TEST(RedisAddress, RefusesOthersWithoutShowingThePassword) {
  for (const char* text : {"", "cache:0", "cache:70000", ":secret@cache:1", "http://secret@cache",
                           "rediss://secret@cache", "redis://secret@cache/x", "redis://secret@"}) {
    EXPECT_FALSE(ParseRedisAddress("it", text).ok()) << text;
    EXPECT_EQ(Parsed(text).find("secret"), std::string::npos);
  }
}

}  // namespace
}  // namespace hitd
