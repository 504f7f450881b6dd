#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hitd {

struct RedisAddress {
  // Without the user and the password.
  std::string Name() const;

  std::string socket;  // If empty, the host and the port.
  std::string host;
  int port = 6379;
  std::optional<int64_t> database;
  std::string user;
  std::string password;
};

// HOST, HOST:PORT, a path with a slash, redis://[[USER]:PASSWORD@]HOST[:PORT][/DB] or
// unix://[[USER]:PASSWORD@]/PATH[?db=N]. A failure never quotes the text, which may hold a
// password.
absl::StatusOr<RedisAddress> ParseRedisAddress(std::string_view what, const std::string& text);

}  // namespace hitd
