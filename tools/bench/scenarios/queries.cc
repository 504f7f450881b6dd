// How long reads take over a day of history, while 10,000 hits a second arrive.
//
// The queries are asked at even intervals over the run, so that they meet every stage of the
// compaction cycle. Each round begins with another, since the first pays for reading the new log.
// The prefix is that of the thousand busy keys, which have the most history. The period is the last
// 24 hours, from a minute that begins no hour. `get` is a whole process, and the rest are calls.
//
// Redis answers sums and tops by SCAN and MGET, pipelined. It has no history, so the same scan
// stands against the rows with a period.

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>

#include "client/cli/transfer/redis/redis_connection.h"
#include "storage/status_macros.h"
#include "tools/bench/arrivals.h"
#include "tools/bench/cli_run.h"
#include "tools/bench/day_of_hits.h"
#include "tools/bench/query_check.h"
#include "tools/bench/requests.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {
namespace {

constexpr uint32_t kQueriesKeys = 1'000'000;
constexpr double kQueriesSeconds = 70;
constexpr size_t kRounds = 20;
constexpr size_t kMinRounds = 2;
constexpr size_t kTopKeys = 10;
constexpr size_t kBusyDigits = 3;

enum class Kind { kGet, kHistory, kSum, kTop };

struct Query {
  const char* name;
  Kind kind;
  bool over_all = false;
  bool has_period = false;
};

constexpr auto kQueries = std::to_array<Query>({
    {"get, whole process", Kind::kGet},
    {"history, 24h by minute", Kind::kHistory, false, true},
    {"sum of 1k", Kind::kSum},
    {"top of 1k", Kind::kTop},
    {"sum of 1k, 24h", Kind::kSum, false, true},
    {"top of 1k, 24h", Kind::kTop, false, true},
    {"sum of all", Kind::kSum, true},
    {"top of all", Kind::kTop, true},
    {"sum of all, 24h", Kind::kSum, true, true},
    {"top of all, 24h", Kind::kTop, true, true},
});

// The query whose times a peer reports for this one. Nothing if it has no answer.
std::optional<size_t> StandIn(size_t index) {
  const Query& query = kQueries[index];
  const auto found = std::ranges::find_if(kQueries, [&](const Query& other) {
    return other.kind == query.kind && other.over_all == query.over_all && !other.has_period;
  });
  return found == kQueries.end() ? std::nullopt : std::optional<size_t>(found - kQueries.begin());
}

void Tally(std::string_view key, int64_t count, TopReply& answer) {
  answer.sum += count;
  if (answer.keys.size() == kTopKeys && count <= answer.keys.back().count) return;
  answer.keys.insert(
      std::ranges::upper_bound(answer.keys, count, std::greater(), &RankedKey::count),
      {std::string(key), count});
  if (answer.keys.size() > kTopKeys) answer.keys.pop_back();
}

// Asks for each page's values together with the next page.
absl::StatusOr<TopReply> ScanAndGet(RedisConnection& redis, const std::string& prefix) {
  const std::string pattern = prefix + '*';
  TopReply answer;
  redis.Send({"SCAN", "0", "MATCH", pattern, "COUNT", "1000"});
  for (bool is_last = false; !is_last;) {
    HITD_ASSIGN_OR_RETURN(const RedisConnection::Reply page, redis.Expect());
    const std::string_view cursor = TextOf(*page->element[0]);
    is_last = cursor == "0";
    std::vector<std::string_view> words = {"MGET"};
    for (const redisReply* key : std::span(page->element[1]->element, page->element[1]->elements)) {
      words.push_back(TextOf(*key));
    }
    if (words.size() > 1) redis.Send(words);
    if (!is_last) redis.Send({"SCAN", cursor, "MATCH", pattern, "COUNT", "1000"});
    if (words.size() == 1) continue;
    HITD_ASSIGN_OR_RETURN(const RedisConnection::Reply values, redis.Expect());
    for (size_t i = 0; i < values->elements; ++i) {
      int64_t count = 0;
      if (absl::SimpleAtoi(values->element[i]->str, &count)) Tally(words[i + 1], count, answer);
    }
  }
  return answer;
}

class Asker {
 public:
  Asker(const Server& server, Client client, RedisConnection redis, const DayOfHits& day)
      : server_(server),
        client_(std::move(client)),
        redis_(std::move(redis)),
        day_(day),
        from_(StartOfPeriod(day)),
        totals_(day.keys(), day.HitsSince(0)),
        period_(day.keys(), day.HitsSince(from_)) {}

  // Returns the milliseconds that a right answer took. `key` is a busy one.
  absl::StatusOr<double> Time(const Query& query, uint32_t key, const Arrivals& arrivals) {
    QueryCheck& check = query.has_period ? period_ : totals_;
    const uint64_t acknowledged = arrivals.acknowledged();
    const Clock::time_point start = Clock::now();
    process_seconds_.reset();
    HITD_ASSIGN_OR_RETURN(const TopReply answer, Ask(query, key));
    const double seconds = process_seconds_.value_or(SecondsSince(start));
    check.Advance(acknowledged, arrivals.sent());
    const uint32_t key_count = query.over_all ? day_.keys().count : DayOfHits::kBusyKeys;
    absl::Status right = query.kind == Kind::kGet || query.kind == Kind::kHistory
                             ? check.Count(key, answer.sum)
                             : check.Sum(key_count, answer.sum);
    if (query.kind == Kind::kTop) right.Update(check.Top(key_count, kTopKeys, answer.keys));
    if (right.ok()) return seconds * 1000;
    return absl::DataLossError(fmt::format("{}: {}", query.name, std::string(right.message())));
  }

 private:
  static int64_t StartOfPeriod(const DayOfHits& day) {
    const int64_t from = day.span().from + DayOfHits::kMinuteSeconds;
    return from % kHourSeconds == 0 ? from + DayOfHits::kMinuteSeconds : from;
  }

  absl::StatusOr<TopReply> Ask(const Query& query, uint32_t key) {
    const std::string name = KeyName(day_.keys(), key);
    if (query.kind == Kind::kGet) return Get(name);
    const std::string prefix = query.over_all ? "" : name.substr(0, name.size() - kBusyDigits);
    if (!server_.is_hitd()) return ScanAndGet(redis_, prefix);
    std::optional<TimeSpan> span;
    if (query.has_period) span = {from_, absl::ToUnixSeconds(absl::Now() + absl::Minutes(1))};
    if (query.kind == Kind::kTop) return client_.Top(prefix, kTopKeys, span);
    TopReply answer;
    if (query.kind == Kind::kSum) {
      HITD_ASSIGN_OR_RETURN(const SumReply reply, client_.Sum(prefix, span));
      answer.sum = reply.sum;
      return answer;
    }
    HITD_ASSIGN_OR_RETURN(const std::vector<HistoryPoint> points,
                          client_.History(name, Resolution::kMinute, span.value_or(TimeSpan())));
    for (const HistoryPoint& point : points) answer.sum += point.count.value_or(0);
    return answer;
  }

  absl::StatusOr<TopReply> Get(const std::string& name) {
    HITD_ASSIGN_OR_RETURN(const CliRun run, RunCli(server_, {"get", name}));
    process_seconds_ = run.seconds;
    int64_t total = 0;
    if (absl::SimpleAtoi(run.output, &total)) return TopReply{.sum = total};
    return absl::DataLossError(fmt::format("get printed {}", run.output));
  }

  const Server& server_;
  Client client_;
  RedisConnection redis_;
  const DayOfHits& day_;
  const int64_t from_;
  QueryCheck totals_;
  QueryCheck period_;
  std::optional<double> process_seconds_;
};

Sample Summary(std::vector<double> times_ms, double arrival_rate, double compactions) {
  if (times_ms.empty()) times_ms.push_back(NAN);
  std::ranges::sort(times_ms);
  return {{{"median_ms", "median ms", 1}, times_ms[times_ms.size() / 2]},
          {{"max_ms", "slowest ms", 1}, times_ms.back()},
          {{"queries", "asked"}, static_cast<double>(times_ms.size())},
          {{"arrival_rate", "hits/s"}, arrival_rate},
          {{"compactions", "compactions"}, compactions}};
}

absl::StatusOr<Sample> MeasureQueries(const Server& server, const Workload& base) {
  const DayOfHits day(base.keys, base.seed, absl::ToUnixSeconds(absl::Now()));
  HITD_RETURN_IF_ERROR(day.Load(server));
  HITD_RETURN_IF_ERROR(server.Settle());
  HITD_ASSIGN_OR_RETURN(Client client, server.Connect());
  HITD_ASSIGN_OR_RETURN(RedisConnection redis,
                        RedisConnection::Open({.socket = server.socket_path()}));
  Asker asker(server, std::move(client), std::move(redis), day);
  HITD_ASSIGN_OR_RETURN(const double compactions_before, Compactions(server));

  std::array<std::vector<double>, kQueries.size()> times_ms;
  const Clock::time_point start = Clock::now();
  Arrivals arrivals(server.socket_path(), base.keys);
  for (size_t round = 1; round <= kRounds; ++round) {
    if (round > kMinRounds && SecondsSince(start) > base.seconds) break;
    std::this_thread::sleep_until(start +
                                  std::chrono::duration<double>(base.seconds) * round / kRounds);
    for (size_t turn = 0; turn < kQueries.size(); ++turn) {
      const size_t i = (round + turn) % kQueries.size();
      if (!server.is_hitd() && StandIn(i) != i) continue;
      HITD_ASSIGN_OR_RETURN(times_ms[i].emplace_back(), asker.Time(kQueries[i], round, arrivals));
    }
  }
  HITD_RETURN_IF_ERROR(arrivals.Stop());
  const double rate = static_cast<double>(arrivals.acknowledged()) / SecondsSince(start);
  HITD_ASSIGN_OR_RETURN(const double compactions, Compactions(server));

  Sample sample;
  for (size_t i = 0; i < kQueries.size(); ++i) {
    const Sample part = Summary(times_ms[server.is_hitd() ? i : StandIn(i).value_or(i)], rate,
                                compactions - compactions_before);
    sample.insert(sample.end(), part.begin(), part.end());
  }
  return sample;
}

}  // namespace

absl::StatusOr<Scenario> QueriesScenario(const ScenarioOptions& options) {
  const Workload base = options.BaseOr(kQueriesKeys, kQueriesSeconds);
  HITD_RETURN_IF_ERROR(CheckKeysFit(base.keys));
  if (base.keys.count < DayOfHits::kBusyKeys) {
    return absl::InvalidArgumentError("this scenario needs --keys 1k or more");
  }
  Row row = {.measure = [base](Server& server) { return MeasureQueries(server, base); }};
  for (const Query& query : kQueries) row.parts.emplace_back(query.name);
  return Scenario{.rows = {row},
                  .peers = {Product::kRedis},
                  .hitd_flags = {"--timezone", "UTC"},
                  .seconds = base.seconds};
}

}  // namespace hitd::bench
