#include "tools/fleet/clickhouse/endpoint.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace hitd::fleet {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class EndpointTest : public ::testing::Test {
 protected:
  void SetUp() override { setenv("HITD_FLEET_PASSWORD", "s3cret", 1); }
  void TearDown() override { unsetenv("HITD_FLEET_PASSWORD"); }

  static std::string Refusal(const EndpointWords& words) {
    return std::string(ResolveEndpoints(words).status().message());
  }
};

TEST_F(EndpointTest, APasswordGoesInClearToLoopbackAlone) {
  for (const char* url : {"http://127.0.0.1:8123", "http://127.9.9.9", "http://[::1]:8123",
                          "http://LocalHost/", "https://db.example"}) {
    EXPECT_EQ(Refusal({.urls = url}), "") << url;
  }
  for (const char* url : {"http://db.example", "http://127.0.0.1.example", "HTTP://192.0.2.1",
                          "https://db.example,http://db.example"}) {
    EXPECT_THAT(Refusal({.urls = url}), HasSubstr("in clear")) << url;
    EXPECT_EQ(Refusal({.urls = url, .allow_clear_password = true}), "") << url;
  }
}

TEST_F(EndpointTest, AMisplacedPasswordIsRefusedAndNotRepeated) {
  for (const EndpointWords& words :
       std::vector<EndpointWords>{{.urls = "https://ann:hunter2@db.example"},
                                  {.urls = "https://ann:hunter2,x@db.example"},
                                  {.urls = "https://db.example/?password=hunter2"},
                                  {.urls = "hunter2"},
                                  {.urls = "https://db.example", .user = "ann:hunter2"},
                                  {.urls = "https://db.example", .password_file = "hunter2"}}) {
    EXPECT_NE(Refusal(words), "");
    EXPECT_THAT(Refusal(words), Not(HasSubstr("hunter2")));
  }
}

TEST_F(EndpointTest, OnlyHttpAndPlainNamesPass) {
  EXPECT_THAT(Refusal({.urls = "ftp://db.example"}), HasSubstr("must be like"));
  EXPECT_THAT(Refusal({.urls = ""}), HasSubstr("--url"));
  EXPECT_THAT(Refusal({.urls = "https://db.example", .database = "a`; DROP"}),
              HasSubstr("letters"));
}

}  // namespace
}  // namespace hitd::fleet
