#pragma once

#include <absl/status/statusor.h>
#include <absl/types/span.h>
#include <hiredis.h>

#include <memory>
#include <string>
#include <string_view>

#include "client/cli/transfer/redis/redis_address.h"

namespace hitd {

// A blocking connection to a Redis, signed in and in its database.
class RedisConnection {
 public:
  using Words = absl::Span<const std::string_view>;
  using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

  static absl::StatusOr<RedisConnection> Open(const RedisAddress& address);

  // Queues a command, which leaves with the next Receive.
  void Send(Words words);

  // An error reply is a reply.
  absl::StatusOr<Reply> Receive();

  // The same, where an error reply is a failure.
  absl::StatusOr<Reply> Expect();

  // Send and Expect.
  absl::StatusOr<Reply> Ask(Words words);

  // An error reply as a failure that says what to do.
  absl::Status Refusal(const redisReply& error) const;

  const std::string& name() const { return name_; }

 private:
  RedisConnection(redisContext* context, std::string name)
      : context_(context, &redisFree), name_(std::move(name)) {}

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::string name_;
};

inline std::string_view TextOf(const redisReply& reply) { return {reply.str, reply.len}; }

}  // namespace hitd
