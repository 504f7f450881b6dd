#include "client/cli/transfer/redis/redis_reader.h"

#include <absl/time/clock.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "client/cli/transfer/redis/redis_connection.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"
#include "hitd/request_budget.h"
#include "hitd/server_info.h"

namespace hitd {
namespace {

constexpr char kKeysPerPage[] = "1000";
constexpr size_t kLongestCounterBytes = 20;
constexpr int64_t kGone = -2;

// The keys that were passed over for one reason.
struct Skipped {
  void Add(std::string_view key) {
    if (count++ == 0) example = Quoted(key);
  }

  const char* reason;
  int64_t count = 0;
  std::string example;
};

class Scanner {
 public:
  Scanner(RedisConnection& redis, const std::string& prefix, bool with_values, RowSink sink)
      : redis_(redis), prefix_(prefix), with_values_(with_values), sink_(sink) {}

  absl::Status Run(uint64_t keys_in_database) {
    // A backslash makes any byte literal.
    std::string pattern;
    for (const char byte : prefix_) pattern.append(1, '\\') += byte;
    pattern += '*';
    ProgressBar bar(ProgressUnit::kCount);
    uint64_t seen = 0;
    std::string cursor = "0";
    do {
      const auto page = redis_.Ask({"SCAN", cursor, "MATCH", pattern, "COUNT", kKeysPerPage});
      if (!page.ok()) return page.status();
      if ((*page)->elements != 2) return NotRedis();
      cursor = TextOf(*(*page)->element[0]);
      const std::span keys((*page)->element[1]->element, (*page)->element[1]->elements);
      if (absl::Status read = ReadPage(keys); !read.ok()) return read;
      bar.Update("Reading", seen += keys.size(), keys_in_database);
    } while (cursor != "0");
    return absl::OkStatus();
  }

  void Report(Remarks& remarks) const {
    for (const Skipped* skipped : {&not_counters_, &not_strings_, &too_large_}) {
      if (skipped->count == 0) continue;
      remarks.push_back(fmt::format("skipped {}, such as {}: {}",
                                    FormatCount(skipped->count, "key"), skipped->example,
                                    skipped->reason));
    }
  }

 private:
  absl::Status ReadPage(std::span<redisReply*> keys) {
    // One byte more than can be used shows that a string is too long, without fetching all of it.
    const std::string last = std::to_string(with_values_ ? kMaxValueBytes : kLongestCounterBytes);
    for (const redisReply* key : keys) {
      // The expiry on both sides tells a key that came or went between the commands.
      redis_.Send({"PTTL", TextOf(*key)});
      redis_.Send({"GETRANGE", TextOf(*key), "0", last});
      redis_.Send({"PTTL", TextOf(*key)});
    }
    for (const redisReply* key : keys) {
      if (absl::Status read = ReadKey(TextOf(*key)); !read.ok()) return read;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<int64_t> ReceiveTtl() {
    const auto reply = redis_.Receive();
    if (!reply.ok()) return reply.status();
    if ((*reply)->type == REDIS_REPLY_ERROR) return redis_.Refusal(**reply);
    if ((*reply)->type != REDIS_REPLY_INTEGER) return NotRedis();
    return (*reply)->integer;
  }

  absl::Status ReadKey(std::string_view key) {
    const absl::StatusOr<int64_t> ttl_before = ReceiveTtl();
    if (!ttl_before.ok()) return ttl_before.status();
    const auto value = redis_.Receive();
    if (!value.ok()) return value.status();
    const absl::StatusOr<int64_t> ttl_ms = ReceiveTtl();
    if (!ttl_ms.ok()) return ttl_ms.status();
    if (*ttl_before == kGone || *ttl_ms == kGone) return absl::OkStatus();
    if ((*value)->type == REDIS_REPLY_ERROR) {
      if (!TextOf(**value).starts_with("WRONGTYPE")) return redis_.Refusal(**value);
      not_strings_.Add(key);
      return absl::OkStatus();
    }
    Row row = {.key = key};
    row.SetValue(TextOf(**value));
    if (*ttl_ms >= 0) {
      const int64_t now_ms = absl::ToUnixMillis(absl::Now());
      row.expires_at_ms = now_ms + std::min(*ttl_ms, INT64_MAX - now_ms);
    }
    if (row.holds != Row::Holds::kCounter && !with_values_) {
      not_counters_.Add(key);
    } else if (key.size() > RequestBudget::kMaxKeyBytes || row.bytes.size() > kMaxValueBytes) {
      too_large_.Add(key);
    } else {
      return sink_(row);
    }
    return absl::OkStatus();
  }

  absl::Status NotRedis() const {
    return absl::UnknownError(fmt::format("the server at {} is not Redis", redis_.name()));
  }

  RedisConnection& redis_;
  const std::string& prefix_;
  const bool with_values_;
  const RowSink sink_;
  Skipped not_counters_{"strings that are no counters, which --values copies"};
  Skipped not_strings_{"hashes, lists, sets and the like, which hitd does not hold"};
  Skipped too_large_{"a name over 16 KiB or a value over 16 MiB"};
};

void ReportElsewhere(const ServerInfo& info, int64_t database, Remarks& remarks) {
  for (int other = 0; other < ServerInfo::kDatabases; ++other) {
    if (other == database || info.KeyCount(other) == 0) continue;
    remarks.push_back(fmt::format("Redis also has {0} in database {1}, which --redis-db {1} reads",
                                  FormatCount(info.KeyCount(other), "key"), other));
  }
  if (info.Integer("cluster_enabled") == 1) {
    remarks.emplace_back("this Redis is one node of a cluster; import from each primary");
  }
}

}  // namespace

absl::StatusOr<std::string> ReadRedis(const RedisAddress& address, const std::string& prefix,
                                      bool with_values, RowSink sink, Remarks& remarks) {
  absl::StatusOr<RedisConnection> redis = RedisConnection::Open(address);
  if (!redis.ok()) return redis.status();
  // A user that may only read is refused this, and can do without.
  const auto reply = redis->Ask({"INFO"});
  if (!reply.ok() && !absl::IsFailedPrecondition(reply.status())) return reply.status();
  const ServerInfo info(reply.ok() ? TextOf(**reply) : "");
  const int64_t database = address.database.value_or(0);
  Scanner scanner(*redis, prefix, with_values, sink);
  if (absl::Status scanned = scanner.Run(info.KeyCount(static_cast<int>(database)));
      !scanned.ok()) {
    return scanned;
  }
  scanner.Report(remarks);
  ReportElsewhere(info, database, remarks);
  return info.Text("run_id");
}

}  // namespace hitd
