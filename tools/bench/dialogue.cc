#include "tools/bench/dialogue.h"

#include <fmt/core.h>

#include <initializer_list>

namespace hitd::bench {

// Within a millisecond the count only rises, so the two make a member unique.
const std::string_view kLimiterScript = R"(
local key, max, window = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', key, '-inf', now - window)
local count = redis.call('ZCARD', key)
if count >= max then
  local oldest = redis.call('ZRANGE', key, count - max, count - max, 'WITHSCORES')
  return {0, 0, oldest[2] + window - now}
end
redis.call('ZADD', key, now, string.format('%d:%d', now, count))
redis.call('PEXPIRE', key, ARGV[2])
return {1, max - count - 1, 0})";

namespace {

constexpr char kUnreachedBound[] = "1000000000000";
constexpr char kUnreachedTtlSeconds[] = "2000000";
constexpr char kLimitReply[] = "*3\r\n:#\r\n:#\r\n:#\r\n";

std::string Bulk(std::string_view word) { return fmt::format("${}\r\n{}\r\n", word.size(), word); }

std::string Resp(std::initializer_list<std::string_view> words) {
  std::string request = fmt::format("*{}\r\n", words.size());
  for (const std::string_view word : words) request += Bulk(word);
  return request;
}

}  // namespace

Dialogue DialogueOf(const Workload& workload) {
  const std::string key(workload.keys.length_bytes, Dialogue::kKeyMark);
  const std::string value(kValueBytes, 'v');
  const std::string max = std::to_string(workload.limit_max);
  const std::string window_ms = std::to_string(workload.limit_window_ms);
  switch (workload.command) {
    case Command::kIncr:
      break;
    case Command::kGet:
      return {Resp({"GET", key})};
    case Command::kGetValue:
      return {Resp({"GET", key}), Bulk(value)};
    case Command::kSet:
    case Command::kSetKnownValue:
      return {Resp({"SET", key, value}), "+OK\r\n"};
    case Command::kIncrEx:
      return {Resp({"INCREX", key, "UBOUND", kUnreachedBound}), "*2\r\n:#\r\n:1\r\n"};
    case Command::kMulti:
      return {Resp({"MULTI"}) + Resp({"INCR", key}) + Resp({"EXPIRE", key, kUnreachedTtlSeconds}) +
                  Resp({"EXEC"}),
              "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n:#\r\n:1\r\n"};
    case Command::kLimit:
      return {Resp({"HIT.LIMIT", key, max, window_ms + "ms"}), kLimitReply};
    case Command::kLuaLimit:
      return {Resp({"EVALSHA", workload.script_sha, "1", key, max, window_ms}), kLimitReply};
    case Command::kMemcachedIncr:
      return {fmt::format("incr {} 1\r\n", key), "#\r\n"};
    case Command::kMemcachedSetZero:
      return {fmt::format("set {} 0 0 1\r\n0\r\n", key), "STORED\r\n"};
  }
  return {Resp({"INCR", key})};
}

}  // namespace hitd::bench
