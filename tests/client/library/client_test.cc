#include "hitd/client.h"

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <csignal>
#include <future>

#include "client/library/request.h"
#include "hitd/request_budget.h"
#include "tests/client/library/fake_server.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Keys = std::vector<std::string>;

std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

class ClientTest : public ::testing::Test {
 protected:
  Client Connect(std::chrono::milliseconds timeout = 60s) {
    return Client::Connect({.socket = server_.socket(), .timeout = timeout}).value();
  }

  FakeServer server_;
  // More than a socket's buffer holds, so that sending it waits for the server.
  const Keys large_arguments_ = {std::string(size_t{16} << 20, 'x')};
};

TEST_F(ClientTest, AddSendsAnyBytesAndKeeps64Bits) {
  auto request = server_.Answer(":-9223372036854775807\r\n");
  EXPECT_EQ(Connect().Add("a\0\r\n\xff"s, INT64_MIN).value(), -INT64_MAX);
  EXPECT_THAT(request.get(), ElementsAre("INCRBY", "a\0\r\n\xff"s, "-9223372036854775808"));
}

TEST_F(ClientTest, AddManyIsOneRequest) {
  auto request = server_.Answer("+OK\r\n");
  const std::array<Client::Increment, 2> increments = {{{"a", 2}, {"", -1}}};
  EXPECT_TRUE(Connect().AddMany(increments).ok());
  EXPECT_THAT(request.get(), ElementsAre("HIT.ADD", "a", "2", "", "-1"));
}

TEST_F(ClientTest, GetReadsAMissingCounterAsZero) {
  auto served = std::async(std::launch::async, [this] {
    EXPECT_THAT(server_.Answer("*2\r\n$2\r\n-7\r\n$-1\r\n").get(), ElementsAre("MGET", "a", "b"));
    EXPECT_THAT(server_.Answer(":0\r\n").get(), ElementsAre("EXISTS", "b"));
  });
  EXPECT_THAT(Connect().Get(Keys{"a", "b"}).value(), ElementsAre(-7, 0));
}

TEST_F(ClientTest, GetNamesAKeyThatHoldsNoCounter) {
  auto request = server_.Answer("*1\r\n$5\r\nhello\r\n");
  EXPECT_THAT(MessageOf(Connect().Get(Keys{"greeting"}).status()), HasSubstr("\"greeting\""));
}

TEST_F(ClientTest, DeleteSplitsTooManyKeys) {
  auto served = std::async(std::launch::async, [this] {
    EXPECT_EQ(server_.Answer(":5\r\n").get().size(), RequestBudget::kMaxArguments - 3);
    EXPECT_THAT(server_.Answer(":1\r\n").get(), ElementsAre("DEL", "k", "k", "k", "k"));
  });
  EXPECT_EQ(Connect().Delete(Keys(RequestBudget::kMaxArguments, "k")).value(), 6);
}

TEST_F(ClientTest, InfoIsParsed) {
  const std::string text =
      "# Server\r\nsocket:/a:b\r\nlog_bytes:12\r\n\r\ndb0:keys=3,expires=0\r\n";
  auto request = server_.Answer(absl::StrCat("$", text.size(), "\r\n", text, "\r\n"));
  const ServerInfo info = Connect().Info().value();
  EXPECT_EQ(info.Text("socket"), "/a:b");
  EXPECT_EQ(info.Integer("log_bytes"), 12);
  EXPECT_EQ(info.Integer("socket"), std::nullopt);
  EXPECT_EQ(info.KeyCount(), 3);
}

TEST_F(ClientTest, SyncAndCompactSendTheirCommands) {
  Client client = Connect();
  auto request = server_.Answer("+OK\r\n");
  EXPECT_TRUE(client.Sync().ok());
  EXPECT_THAT(request.get(), ElementsAre("HIT.SYNC"));
  request = server_.Answer("+OK\r\n");
  EXPECT_TRUE(client.Compact().ok());
  EXPECT_THAT(request.get(), ElementsAre("HIT.COMPACT"));
}

TEST_F(ClientTest, AnErrorReplyLeavesTheConnectionUsable) {
  Client client = Connect();
  auto request = server_.Answer("-ERR overflow\r\n");
  EXPECT_EQ(client.Add("k").status(), absl::FailedPreconditionError("ERR overflow"));
  request.wait();
  request = server_.Answer("$2\r\nhi\r\n");
  EXPECT_EQ(client.Call("ECHO", {"hi"}).value(), "hi");
}

TEST_F(ClientTest, AttemptJoinsLimitsIntoOneRequest) {
  auto request = server_.Answer("*3\r\n:0\r\n:1\r\n:250\r\n");
  const std::array<ActionLimit, 2> limits = {{{"a", 3, "day"}, {"b", 2, 10s}}};
  const AttemptReply reply = Connect().Attempt(limits, {.cost = 2, .zone = "UTC"}).value();
  EXPECT_THAT(request.get(), ElementsAre("HIT.LIMIT", "a", "3", "day", "AND", "b", "2", "10000ms",
                                         "COST", "2", "ZONE", "UTC"));
  EXPECT_FALSE(reply.allowed);
  EXPECT_EQ(reply.remaining, 1);
  EXPECT_EQ(reply.retry_after, 250ms);
}

TEST_F(ClientTest, RepliesThatArriveInOneReadAreAllTaken) {
  auto request = server_.Answer(":5\r\n:-1\r\n");
  EXPECT_THAT(Connect().ReadTtls(Keys{"a", "b"}).value(), ElementsAre(5ms, std::nullopt));
}

TEST_F(ClientTest, AReplyOfTheWrongShapeIsAnError) {
  auto request = server_.Answer("*1\r\n:1\r\n");
  EXPECT_EQ(Connect().AddWithin("k", 1, {.max = 3}).status().code(), StatusCode::kUnknown);
}

TEST_F(ClientTest, NothingIsSentAfterARefusedSelect) {
  {
    Client client = Client::Connect({.socket = server_.socket(), .database = 99}).value();
    for (int call = 0; call < 2; ++call) {
      auto request = server_.Answer("-ERR DB index is out of range\r\n");
      EXPECT_EQ(client.Add("k").status().code(), StatusCode::kFailedPrecondition);
      EXPECT_THAT(request.get(), ElementsAre("SELECT", "99"));
    }
  }
  EXPECT_THAT(server_.ReadRequest(), ElementsAre());
}

TEST_F(ClientTest, ALostSelectLeavesNoDoubt) {
  auto served = std::async(std::launch::async, [this] {
    server_.ReadRequest();
    server_.HangUp();
  });
  Client client = Client::Connect({.socket = server_.socket(), .database = 1}).value();
  EXPECT_EQ(client.Add("k").status().code(), StatusCode::kUnavailable);
}

TEST_F(ClientTest, AnOverlongKeyIsNeverSent) {
  const Keys keys = {"fine", std::string(RequestBudget::kMaxKeyBytes + 1, 'k')};
  {
    Client client = Connect();
    EXPECT_EQ(client.Add(keys[1]).status().code(), StatusCode::kInvalidArgument);
    EXPECT_EQ(client.Delete(keys).status().code(), StatusCode::kInvalidArgument);
  }
  EXPECT_THAT(server_.ReadRequest(), ElementsAre());
}

TEST_F(ClientTest, AStaleSocketIsUnavailable) {
  server_.StopListening();
  const absl::Status status = Client::Connect({.socket = server_.socket()}).status();
  EXPECT_EQ(status.code(), StatusCode::kUnavailable);
  EXPECT_THAT(MessageOf(status), HasSubstr(server_.socket()));
}

TEST_F(ClientTest, AnOverlongPathIsNotCutShort) {
  std::string path = server_.socket();
  path.resize(107, 'x');
  EXPECT_EQ(Client::Connect({.socket = path}).status().code(), StatusCode::kUnavailable);
  EXPECT_EQ(Client::Connect({.socket = path + 'x'}).status().code(), StatusCode::kInvalidArgument);
}

TEST_F(ClientTest, ALostReplyIsUnknownAndNotResent) {
  auto served = std::async(std::launch::async, [this] {
    server_.ReadRequest();
    server_.HangUp();
  });
  EXPECT_EQ(Connect().Add("k").status().code(), StatusCode::kUnknown);
  served.wait();
  EXPECT_FALSE(server_.HasWaitingConnection());
}

TEST_F(ClientTest, ATimeoutIsUnknownAndDropsTheConnection) {
  Client client = Connect(10ms);
  EXPECT_EQ(client.Add("k").status().code(), StatusCode::kUnknown);
  EXPECT_THAT(server_.ReadRequest(), ElementsAre("INCRBY", "k", "1"));
  EXPECT_THAT(server_.ReadRequest(), ElementsAre());
}

TEST_F(ClientTest, ATimeoutWhileSendingChangedNothing) {
  EXPECT_EQ(Connect(10ms).Call("ECHO", large_arguments_).status().code(),
            StatusCode::kDeadlineExceeded);
  EXPECT_THAT(server_.ReadRequest(), ElementsAre());
}

TEST_F(ClientTest, AHangUpRaisesNoSigpipe) {
  std::signal(SIGPIPE, SIG_DFL);
  Client client = Connect();
  server_.Accept();
  auto served = std::async(std::launch::async, [this] {
    server_.AwaitFirstByte();
    server_.HangUp();
  });
  EXPECT_EQ(client.Call("ECHO", large_arguments_).status().code(), StatusCode::kUnavailable);
}

TEST_F(ClientTest, TheReasonForAHangUpIsReported) {
  Client client = Connect();
  server_.Accept();
  auto served = std::async(std::launch::async, [this] {
    server_.AwaitFirstByte();
    server_.Send("-ERR too large\r\n");
    server_.HangUp();
  });
  EXPECT_EQ(client.Call("ECHO", large_arguments_).status(),
            absl::FailedPreconditionError("ERR too large"));
}

TEST_F(ClientTest, AConnectionLostWhileIdleIsOpenedAgain) {
  Client client = Connect();
  server_.Accept();
  server_.HangUp();
  auto request = server_.Answer(":1\r\n");
  EXPECT_EQ(client.Add("k").value(), 1);
}

TEST_F(ClientTest, AnotherProtocolIsNotHitd) {
  auto request = server_.Answer("HTTP/1.1 400 Bad Request\r\n\r\n");
  EXPECT_THAT(MessageOf(Connect().Info().status()), HasSubstr("is not hitd"));
}

TEST(ClientBacklogTest, AFullBacklogIsWaitedFor) {
  FakeServer server(/*backlog=*/0);
  const Client first = Client::Connect({.socket = server.socket()}).value();
  EXPECT_EQ(Client::Connect({.socket = server.socket(), .timeout = 10ms}).status().code(),
            StatusCode::kDeadlineExceeded);
  auto second = std::async(std::launch::async,
                           [&server] { return Client::Connect({.socket = server.socket()}); });
  server.Accept();
  EXPECT_TRUE(second.get().ok());
}

TEST(RequestBudgetTest, AFullRequestStaysWithinTheLimits) {
  for (const size_t key_bytes : {size_t{0}, size_t{100}, RequestBudget::kMaxKeyBytes}) {
    const std::string key(key_bytes, 'k');
    size_t count = 0;
    for (RequestBudget budget; budget.TakeKeyAndDelta(key);) ++count;
    wire::Request request("HIT.ADD");
    for (size_t i = 0; i < count; ++i) {
      request.Add(key);
      request.Add(INT64_MIN);
    }
    EXPECT_GT(count, 0);
    EXPECT_LE(1 + 2 * count, RequestBudget::kMaxArguments);
    EXPECT_LE(request.Encode().size(), RequestBudget::kMaxBytes);
  }
}

}  // namespace
}  // namespace hitd
