#include "client/cli/transfer/redis/redis_connection.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <cerrno>
#include <csignal>

namespace hitd {
namespace {

constexpr timeval kConnectTimeout = {.tv_sec = 10};
constexpr timeval kReplyTimeout = {.tv_sec = 60};
constexpr size_t kUsualWords = 6;

}  // namespace

absl::StatusOr<RedisConnection> RedisConnection::Open(const RedisAddress& address) {
  std::signal(SIGPIPE, SIG_IGN);  // hiredis writes without MSG_NOSIGNAL.
  RedisConnection redis(
      address.socket.empty()
          ? redisConnectWithTimeout(address.host.c_str(), address.port, kConnectTimeout)
          : redisConnectUnixWithTimeout(address.socket.c_str(), kConnectTimeout),
      address.Name());
  redisContext* context = redis.context_.get();
  if (context == nullptr || context->err != 0 ||
      redisSetTimeout(context, kReplyTimeout) != REDIS_OK) {
    return absl::UnavailableError(fmt::format("cannot reach Redis at {}: {}", redis.name_,
                                              context == nullptr ? "no memory" : context->errstr));
  }
  absl::Status status;
  if (!address.user.empty()) {
    status = redis.Ask({"AUTH", address.user, address.password}).status();
  } else if (!address.password.empty()) {
    status = redis.Ask({"AUTH", address.password}).status();
  }
  // This reply repeats the command's words.
  if (absl::StrContains(status.message(), "unknown command")) {
    return absl::FailedPreconditionError(
        fmt::format("Redis at {} has no AUTH command; give it no password", redis.name_));
  }
  if (status.ok() && address.database.value_or(0) != 0) {
    status = redis.Ask({"SELECT", std::to_string(address.database.value_or(0))}).status();
  }
  if (!status.ok()) return status;
  return redis;
}

void RedisConnection::Send(Words words) {
  absl::InlinedVector<const char*, kUsualWords> starts;
  absl::InlinedVector<size_t, kUsualWords> sizes;
  for (const std::string_view word : words) {
    starts.push_back(word.data());
    sizes.push_back(word.size());
  }
  // A failure stays in the context, for Receive.
  redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), starts.data(),
                         sizes.data());
}

absl::StatusOr<RedisConnection::Reply> RedisConnection::Receive() {
  void* reply = nullptr;
  if (redisGetReply(context_.get(), &reply) == REDIS_OK) {
    return Reply(static_cast<redisReply*>(reply), &freeReplyObject);
  }
  const bool timed_out = context_->err == REDIS_ERR_IO && errno == EAGAIN;
  return absl::UnavailableError(fmt::format("no reply from Redis at {}: {}", name_,
                                            timed_out ? "timed out" : context_->errstr));
}

absl::StatusOr<RedisConnection::Reply> RedisConnection::Ask(Words words) {
  Send(words);
  return Expect();
}

absl::StatusOr<RedisConnection::Reply> RedisConnection::Expect() {
  absl::StatusOr<Reply> reply = Receive();
  if (reply.ok() && (*reply)->type == REDIS_REPLY_ERROR) return Refusal(**reply);
  return reply;
}

absl::Status RedisConnection::Refusal(const redisReply& error) const {
  const std::string_view text = TextOf(error);
  const bool wants_password = text.starts_with("NOAUTH") || text.starts_with("WRONGPASS");
  return absl::FailedPreconditionError(fmt::format(
      "Redis at {} says: {}{}", name_, text,
      wants_password ? "\nGive the password in REDISCLI_AUTH, or with --redis-password-file."
                     : ""));
}

}  // namespace hitd
