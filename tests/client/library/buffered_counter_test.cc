#include "hitd/buffered_counter.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "tests/client/library/fake_server.h"
#include "tests/client/library/real_daemon.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using ::absl::StatusCode;
using ::testing::_;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using Keys = std::vector<std::string>;

constexpr size_t kLeastBytes = size_t{256} << 10;

// Of every size up to about 40 bytes.
Keys MakeKeys(size_t count) {
  Keys keys(count);
  for (size_t i = 0; i < count; ++i) keys[i] = std::string(i % 37, 'k') + std::to_string(i);
  return keys;
}

class BufferedCounterTest : public ::testing::Test {
 protected:
  // Ships only when asked to, or when it fills.
  BufferedCounterOptions OptionsFor(const std::filesystem::path& socket) {
    return {.client = {.socket = socket},
            .interval = 24h,
            .close_timeout = 60s,
            .on_loss = [this](const LostCount& loss) {
              (loss.may_have_counted ? doubtful_ : lost_)[std::string(loss.key)] += loss.delta;
            }};
  }

  std::map<std::string, int64_t> lost_;
  std::map<std::string, int64_t> doubtful_;
};

TEST_F(BufferedCounterTest, KeysThatLookAlikeStayApart) {
  const RealDaemon daemon;
  Keys keys;
  for (size_t size = 0; size <= 40; ++size) {
    keys.emplace_back(size, '\0');
    for (size_t at = 0; at < size; ++at) keys.emplace_back(size, '\0')[at] = 'x';
  }
  std::vector<int64_t> expected(keys.size());
  {
    BufferedCounter counter(OptionsFor(daemon.socket()));
    for (int64_t i = 0; i < 2 * std::ssize(keys); ++i) {
      EXPECT_TRUE(counter.Add(keys[i % keys.size()], i));
      expected[i % keys.size()] += i;
    }
  }
  EXPECT_EQ(daemon.Connect().Get(keys).value(), expected);
}

TEST_F(BufferedCounterTest, ShipsByItselfToItsDatabase) {
  const RealDaemon daemon;
  BufferedCounter counter({.client = {.socket = daemon.socket(), .database = 2}, .interval = 1ms});
  counter.Add("k", 3);
  Client client = daemon.Connect(2);
  WaitUntil([&] { return client.Get("k").value() == 3; });
}

TEST_F(BufferedCounterTest, TotalsAreExactThroughKills) {
  for (const char* sync : {"always", "1s"}) {
    RealDaemon daemon({"--sync", sync});
    const Keys keys = MakeKeys(1000);
    BufferedCounterOptions options = OptionsFor(daemon.socket());
    options.interval = 1ms;
    BufferedCounter counter(options);
    std::atomic<int64_t> passes = 0;
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          for (const std::string& key : keys) counter.Add(key);
          if (++passes % 64 == 0) counter.Flush(1ms).IgnoreError();
          std::this_thread::yield();
        }
      });
    }
    for (int kills = 0; kills < 10; ++kills) {
      WaitUntil([&, before = counter.Stats().shipped_sums] {
        return counter.Stats().shipped_sums > before;
      });
      std::this_thread::sleep_for(kills * 300us);  // To hit each step of a shipment.
      daemon.Kill();
      daemon.Start();
    }
    threads.clear();
    EXPECT_EQ(counter.Flush(), absl::OkStatus());
    daemon.Kill();
    daemon.Start();
    EXPECT_THAT(daemon.Connect().Get(keys).value(), Each(passes.load()));
  }
}

TEST_F(BufferedCounterTest, FlushSyncsADaemonThatWouldNot) {
  const RealDaemon daemon({"--sync", "1h"});
  Client client = daemon.Connect();
  BufferedCounter counter(OptionsFor(daemon.socket()));
  const auto syncs = client.Info().value().Integer("log_syncs");
  counter.Add("k");
  EXPECT_TRUE(counter.Flush().ok());
  EXPECT_GT(client.Info().value().Integer("log_syncs"), syncs);
}

TEST_F(BufferedCounterTest, BatchesThatTimeOutCountOnce) {
  const RealDaemon daemon;
  BufferedCounterOptions options = OptionsFor(daemon.socket());
  options.client.timeout = 250ms;
  BufferedCounter counter(options);
  counter.Add("k");
  EXPECT_TRUE(counter.Flush().ok());
  daemon.Freeze();
  counter.Add("k");
  EXPECT_EQ(counter.Flush(1ms).code(), StatusCode::kDeadlineExceeded);
  WaitUntil([&] { return !counter.Stats().shipping.ok(); });
  daemon.Thaw();
  EXPECT_TRUE(counter.Flush().ok());
  EXPECT_EQ(daemon.Connect().Get("k").value(), 2);
  EXPECT_TRUE(counter.Stats().shipping.ok());
}

TEST_F(BufferedCounterTest, BadKeysLoseOnlyTheirOwnCounts) {
  const RealDaemon daemon;
  Client client = daemon.Connect();
  ASSERT_TRUE(client.Set("text", "x").ok() && client.Add("full", INT64_MAX).ok() &&
              client.Attempt({"limit", 1, 1h}).ok());
  const Keys keys = MakeKeys(100);
  BufferedCounter counter(OptionsFor(daemon.socket()));
  counter.Add("text", 1);
  for (const std::string& key : keys) counter.Add(key);
  counter.Add("full", 2);
  counter.Add("limit", 3);
  EXPECT_EQ(counter.Flush().code(), StatusCode::kDataLoss);
  EXPECT_THAT(lost_, ElementsAre(Pair("full", 2), Pair("limit", 3), Pair("text", 1)));
  EXPECT_THAT(client.Get(keys).value(), Each(1));
  EXPECT_TRUE(counter.Flush().ok());
}

TEST_F(BufferedCounterTest, ARefusedAddCountsNothing) {
  const RealDaemon daemon;
  BufferedCounter counter(OptionsFor(daemon.socket()));
  EXPECT_TRUE(counter.Add(std::string(16384, 'k')));
  EXPECT_FALSE(counter.Add(std::string(16385, 'k')));
  EXPECT_TRUE(counter.Add("k", INT64_MAX));
  EXPECT_FALSE(counter.Add("k", 1));
  EXPECT_THAT(counter.Flush().ToString(), HasSubstr("adds refused so far: 2"));
  EXPECT_EQ(daemon.Connect().Get("k").value(), INT64_MAX);
}

TEST_F(BufferedCounterTest, ABurstWaitsForRoom) {
  const RealDaemon daemon;
  BufferedCounterOptions options = OptionsFor(daemon.socket());
  options.max_bytes = kLeastBytes;
  options.max_wait = std::nullopt;
  BufferedCounter counter(options);
  const Keys keys = MakeKeys(10000);
  const auto add_all = [&] {
    for (const std::string& key : keys) counter.Add(key);
  };
  std::thread other(add_all);
  add_all();
  other.join();
  EXPECT_TRUE(counter.Flush().ok());
  EXPECT_THAT(daemon.Connect().Get(keys).value(), Each(2));
}

TEST_F(BufferedCounterTest, AnOutageFillsOnlyTheBound) {
  RealDaemon daemon;
  daemon.Kill();
  BufferedCounterOptions options = OptionsFor(daemon.socket());
  options.interval = 1ms;
  options.max_bytes = kLeastBytes;
  options.max_wait = 1ms;
  BufferedCounter counter(options);
  counter.Add("first");
  WaitUntil([&] { return !counter.Stats().shipping.ok(); });
  const Keys keys = MakeKeys(10000);
  std::vector<int64_t> accepted(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) accepted[i] = counter.Add(keys[i]) ? 1 : 0;
  EXPECT_EQ(accepted.back(), 0);
  EXPECT_TRUE(counter.Add(keys[0])) << "a key that is buffered needs no room";
  ++accepted[0];
  EXPECT_LE(counter.Stats().buffered_bytes, kLeastBytes);
  EXPECT_THAT(counter.Flush(1ms).ToString(), HasSubstr(daemon.socket()));
  daemon.Start();
  EXPECT_EQ(counter.Flush().code(), StatusCode::kDataLoss);
  EXPECT_EQ(daemon.Connect().Get(keys).value(), accepted);
}

TEST_F(BufferedCounterTest, AForkedChildShipsOnlyItsOwnCounts) {
  const RealDaemon daemon;
  auto counter = std::make_unique<BufferedCounter>(OptionsFor(daemon.socket()));
  counter->Add("k", 1);
  EXPECT_TRUE(counter->Flush().ok());
  counter->Add("k", 10);
  for (const bool adds : {true, false}) {
    const pid_t child = fork();
    if (child == 0) {
      if (adds) counter->Add("k", 100);
      counter.reset();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  counter.reset();
  EXPECT_EQ(daemon.Connect().Get("k").value(), 111);
}

TEST_F(BufferedCounterTest, WithoutACallbackLossesGoToStandardError) {
  FakeServer server;
  server.StopListening();
  ::testing::internal::CaptureStderr();
  BufferedCounter({.client = {.socket = server.socket()}, .close_timeout = 1ms}).Add("k\n", 7);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("7 for \"k\\n\": the counter's"));
}

// A batch has been sent, and is not answered.
class LostReplyTest : public BufferedCounterTest {
 protected:
  void SendBatch(const std::string& once_ttl) {
    BufferedCounterOptions options = OptionsFor(server_.socket());
    options.interval = 1ms;
    options.close_timeout = 1ms;
    options.client.timeout = std::nullopt;
    counter_ = std::make_unique<BufferedCounter>(options);
    counter_->Add("k", 5);
    server_.AnswerOnceTtl(once_ttl);
    EXPECT_THAT(server_.ReadRequest(), ElementsAre("HIT.ONCE", _, "1", "HIT.ADD", "k", "5"));
  }

  void AnswerTheQuestion(const std::string& reply) {
    server_.HangUp();
    EXPECT_THAT(server_.Answer(reply).get(), ElementsAre("HIT.ONCE", _, "1", "PERSIST", _));
    EXPECT_THAT(server_.Answer("+OK\r\n").get(), ElementsAre("HIT.SYNC"));
  }

  FakeServer server_;
  std::unique_ptr<BufferedCounter> counter_;
};

TEST_F(LostReplyTest, ABatchThatHasRunIsNotSentAgain) {
  SendBatch("1ms");
  AnswerTheQuestion("+OK\r\n");
  EXPECT_TRUE(counter_->Flush().ok());
}

TEST_F(LostReplyTest, ABatchThatHasNotRunOutlastsAFullDisk) {
  SendBatch("24h");
  AnswerTheQuestion(":0\r\n");
  server_.AnswerOnceTtl("24h");
  server_.Answer("-MISCONF the disk is full\r\n").wait();
  EXPECT_THAT(server_.Answer("+OK\r\n").get(),
              ElementsAre("HIT.ONCE", _, "3", "HIT.ADD", "k", "5"));
  EXPECT_THAT(server_.ReadRequest(), ElementsAre("HIT.SYNC"));
  EXPECT_EQ(counter_->Flush(1ms).code(), StatusCode::kDeadlineExceeded);
  server_.Send("+OK\r\n");
  EXPECT_TRUE(counter_->Flush().ok());
}

TEST_F(LostReplyTest, ABatchThatMayBeForgottenIsReportedAndNotSentAgain) {
  SendBatch("1ms");
  AnswerTheQuestion(":0\r\n");
  EXPECT_EQ(counter_->Flush().code(), StatusCode::kDataLoss);
  EXPECT_THAT(doubtful_, ElementsAre(Pair("k", 5)));
  EXPECT_THAT(lost_, IsEmpty());
}

TEST_F(LostReplyTest, AStuckDaemonDoesNotHoldUpTheDestructor) {
  SendBatch("24h");
  counter_->Add("later", 2);
  counter_.reset();
  EXPECT_THAT(doubtful_, ElementsAre(Pair("k", 5)));
  EXPECT_THAT(lost_, ElementsAre(Pair("later", 2)));
}

}  // namespace
}  // namespace hitd
