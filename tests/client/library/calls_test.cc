// Each typed call, against the real daemon.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hitd/client.h"
#include "tests/client/library/real_daemon.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Keys = std::vector<std::string>;
using Pairs = std::vector<Client::KeyValue>;

// Retries wrap each write in HIT.ONCE, which must not change its meaning.
class CallsTest : public ::testing::TestWithParam<int> {
 protected:
  Client Connect(int database) const {
    const std::chrono::seconds retry_for(GetParam());
    return Client::Connect(
               {.socket = daemon_.socket(), .database = database, .retry_for = retry_for})
        .value();
  }

  RealDaemon daemon_;
  Client client_ = Connect(0);
};

INSTANTIATE_TEST_SUITE_P(RetrySeconds, CallsTest, ::testing::Values(0, 60));

TEST_P(CallsTest, Counters) {
  EXPECT_EQ(client_.Add("a", 5).value(), 5);
  EXPECT_EQ(client_.Get("a").value(), 5);
  EXPECT_EQ(client_.Get("never").value(), 0);
  EXPECT_FALSE(client_.AddWithin("a", 3, {.max = 7}).value().added);
  const AddReply part = client_.AddWithin("a", 3, {.max = 7, .saturate = true}).value();
  EXPECT_EQ(part.total, 7);
  EXPECT_EQ(part.amount, 2);
  EXPECT_TRUE(client_.AddWithin("a", 1, {.ttl = 1h}).ok());
  EXPECT_TRUE(client_.AddWithin("a", 1, {.ttl = 9h}).ok());
  EXPECT_LE(client_.ReadTtls(Keys{"a"}).value()[0], 1h);
  EXPECT_TRUE(client_.AddWithin("a", 1, {.ttl = 9h, .renew_ttl = true}).ok());
  EXPECT_GT(client_.ReadTtls(Keys{"a"}).value()[0], 8h);
  EXPECT_EQ(client_.AddFloat("f", 0.25).value(), 0.25);
  EXPECT_EQ(client_.AddFloatWithin("f", 2, {.max = 1.5, .saturate = true}).value().amount, 1.25);
}

TEST_P(CallsTest, ALimitIsNoCounter) {
  EXPECT_EQ(client_.Attempt({"gifts", 3, 1h}).value().remaining, 2);
  for (const absl::Status& status :
       {client_.Get("gifts").status(), client_.Get(Keys{"never", "gifts"}).status()}) {
    EXPECT_EQ(status,
              absl::FailedPreconditionError("the value of \"gifts\" is a limit, not a counter"));
  }
}

TEST_P(CallsTest, Values) {
  EXPECT_TRUE(client_.SetMany(Pairs{{"a", "x"}, {"b", "007"}}).ok());
  EXPECT_FALSE(client_.SetManyIfAbsent(Pairs{{"a", "y"}, {"c", "y"}}).value());
  EXPECT_EQ(client_.GetValue("c").value(), std::nullopt);
  EXPECT_EQ(client_.Read(Keys{"b"}).value()[0].type, KeyContent::Type::kBytes);
  EXPECT_FALSE(
      client_.Set("a", "y", {.when = SetOptions::When::kNotEqual, .expected = "x"}).value());
  EXPECT_EQ(client_.Swap("a", "").value(), "x");
  EXPECT_EQ(client_.GetValue("a").value(), "");
  EXPECT_EQ(client_.Append("a", "yz").value(), 2);
  EXPECT_EQ(client_.Length("a").value(), 2);
  EXPECT_FALSE(client_.DeleteUnlessEqual("a", "yz").value());
  EXPECT_TRUE(client_.DeleteIfEqual("a", "yz").value());
  EXPECT_EQ(client_.GetAndDelete("b").value(), "007");
  EXPECT_FALSE(client_.Delete("b").value());
}

TEST_P(CallsTest, Expiry) {
  const UnixTime soon = client_.Time().value() + 1h;
  EXPECT_LT(std::chrono::abs(soon - 1h - std::chrono::system_clock::now()), 1min);
  EXPECT_TRUE(client_.Set("k", "v", {.expires_at = soon}).value());
  EXPECT_EQ(client_.ExpiryTime("k").value(), soon);
  EXPECT_FALSE(client_.Expire("k", 2h, ExpireIf::kSooner).value());
  EXPECT_FALSE(client_.Expire("k", 2h, ExpireIf::kHasNone).value());
  EXPECT_TRUE(client_.Expire("k", soon + 1s, ExpireIf::kLater).value());
  EXPECT_EQ(client_.ExpiryTime("k").value(), soon + 1s);
  EXPECT_EQ(client_.GetAndExpire("k", std::nullopt).value(), "v");
  EXPECT_FALSE(client_.Expire("k", 2h, ExpireIf::kHasOne).value());
  EXPECT_EQ(client_.GetAndExpire("k", 1h).value(), "v");
  EXPECT_TRUE(client_.Persist("k").value());
  EXPECT_EQ(client_.ExpiryTime("k").value(), std::nullopt);
}

TEST_P(CallsTest, KeysAndTheDaemon) {
  Client cache = Connect(/*database=*/1);
  EXPECT_TRUE(cache.SetMany(Pairs{{"a*1", "1"}, {"ab1", "1"}, {"b", "1"}}).ok());
  EXPECT_THAT(cache.List("a*").value().keys, ElementsAre("a*1"));
  EXPECT_THAT(cache.Match("a?1").value().keys, ElementsAre("a*1", "ab1"));
  EXPECT_EQ(cache.CountExisting(Keys{"b", "c"}).value(), 1);
  EXPECT_EQ(cache.Command("KEYS", {"b*"}).value().elements.at(0).text, "b");
  EXPECT_EQ(cache.EraseAllDatabases().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(cache.CountKeys().value(), 3);
  EXPECT_TRUE(cache.EraseDatabase().ok());
  EXPECT_EQ(cache.CountKeys().value(), 0);
  EXPECT_EQ(cache.Config("sy*").value().at("sync"), "always");
}

TEST_P(CallsTest, AnIdCountsOnceAcrossClients) {
  EXPECT_EQ(client_.Once("order:1").Add("revenue", 250).value(), 250);
  EXPECT_EQ(client_.Add("revenue").value(), 251);
  EXPECT_EQ(daemon_.Connect().Once("order:1").Add("revenue", 250).value(), 250);
  EXPECT_EQ(client_.Once("").Add("revenue").status().code(), StatusCode::kInvalidArgument);
  EXPECT_EQ(client_.Get("revenue").value(), 251);
  EXPECT_EQ(client_.Once("x").Delete(Keys(20000, "k")).status().code(),
            StatusCode::kInvalidArgument);
}

TEST_P(CallsTest, ATransactionGivesEachCallsResult) {
  Transaction transaction;
  const auto stored = transaction.Set("text", "x");
  const auto failed = transaction.Add("text");
  const auto total = transaction.Add("n", 2);
  EXPECT_EQ(total->status().code(), StatusCode::kAborted);
  EXPECT_TRUE(client_.Commit(transaction).value());
  EXPECT_TRUE(stored->value());
  EXPECT_EQ(failed->status().code(), StatusCode::kFailedPrecondition);
  EXPECT_EQ(total->value(), 2);

  transaction.Command("NONSENSE");
  EXPECT_THAT(client_.Commit(transaction).status().ToString(), HasSubstr("unknown command"));
  EXPECT_EQ(client_.Get("n").value(), 2);
}

TEST_P(CallsTest, AChangeOrARestartBreaksAWatch) {
  Transaction transaction;
  transaction.Add("n");
  EXPECT_TRUE(client_.Watch(Keys{"w"}).ok());
  EXPECT_TRUE(daemon_.Connect().Add("w").ok());
  EXPECT_FALSE(client_.Commit(transaction).value());

  EXPECT_TRUE(client_.Watch(Keys{"w"}).ok());
  daemon_.Kill();
  daemon_.Start();
  EXPECT_FALSE(client_.Commit(transaction).value());

  EXPECT_TRUE(client_.Watch(Keys{"w"}).ok());
  EXPECT_TRUE(client_.Commit(transaction).value());
  EXPECT_EQ(client_.Get("n").value(), 1);
}

TEST_P(CallsTest, AForkedChildSharesNeitherConnectionNorWriter) {
  Client client = Connect(0);
  EXPECT_EQ(client.Add("k").value(), 1);
  const int64_t connection = client.Command("CLIENT", {"ID"}).value().integer;
  const pid_t child = fork();
  if (child == 0) {
    _exit(client.Add("k").ok() && client.Command("CLIENT", {"ID"})->integer != connection ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(client.Add("k").value(), 3);
  EXPECT_EQ(client.Command("CLIENT", {"ID"}).value().integer, connection);
}

}  // namespace
}  // namespace hitd
