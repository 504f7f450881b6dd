#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "hitd/client.h"
#include "tests/client/library/fake_server.h"
#include "tests/client/library/real_daemon.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using ::absl::StatusCode;
using ::testing::_;
using ::testing::ElementsAre;

class RetryTest : public ::testing::Test {
 protected:
  // Takes the request of a call that runs meanwhile, and hangs up on it.
  FakeServer::Words LoseTheReply(const std::string& once_ttl) {
    total_ = std::async(std::launch::async, [this] {
      return Client::Connect({.socket = server_.socket(), .retry_for = 60s}).value().Add("k", 2);
    });
    server_.AnswerOnceTtl(once_ttl);
    FakeServer::Words request = server_.ReadRequest();
    server_.HangUp();
    server_.AnswerOnceTtl("24h");
    return request;
  }

  FakeServer server_;
  std::future<absl::StatusOr<int64_t>> total_;
};

TEST_F(RetryTest, ALostReplyIsAskedForUnderTheSameId) {
  const FakeServer::Words first = LoseTheReply("24h");
  EXPECT_THAT(first, ElementsAre("HIT.ONCE", _, "1", "INCRBY", "k", "2"));
  EXPECT_EQ(server_.Answer(":7\r\n").get(), first);
  EXPECT_EQ(total_.get().value(), 7);
}

TEST_F(RetryTest, ARefusalDoesNotClearTheDoubt) {
  LoseTheReply("24h");
  server_.Answer("-MISCONF full\r\n").wait();
  EXPECT_EQ(total_.get().status().code(), StatusCode::kUnknown);
}

TEST_F(RetryTest, NothingIsResentThatTheDaemonMayHaveForgotten) {
  LoseTheReply("1ms");
  EXPECT_EQ(total_.get().status().code(), StatusCode::kUnknown);
  EXPECT_THAT(server_.ReadRequest(), ElementsAre());
}

TEST_F(RetryTest, RetriesEnd) {
  Client client = Client::Connect({.socket = server_.socket(), .retry_for = 20ms}).value();
  server_.StopListening();
  EXPECT_EQ(client.Add("k").status().code(), StatusCode::kUnavailable);
  EXPECT_EQ(client.Ping().code(), StatusCode::kUnavailable);
}

TEST(RetryKillTest, EveryAddCountsOnce) {
  RealDaemon daemon;
  std::atomic<int64_t> added = 0;
  std::atomic<bool> stop = false;
  auto adding = std::async(std::launch::async, [&] {
    Client client = Client::Connect({.socket = daemon.socket(), .retry_for = 60s}).value();
    while (!stop) ASSERT_EQ(client.Add("k").value(), ++added);
  });
  for (int kills = 0; kills < 8 && !HasFailure(); ++kills) {
    WaitUntil([&, before = added.load()] { return added > before + 3; });
    daemon.Kill();
    daemon.Start();
  }
  stop = true;
  adding.get();
  EXPECT_EQ(daemon.Connect().Get("k").value(), added);
}

}  // namespace
}  // namespace hitd
