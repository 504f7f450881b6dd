#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

namespace hitd {
inline namespace api {

struct ClientOptions {
  // Empty means $HITD_SOCKET, else the user's socket, else the system's.
  std::filesystem::path socket;
  // For connecting, for sending a request, and for its reply. Nothing means no limit.
  std::optional<std::chrono::milliseconds> timeout = std::chrono::seconds(30);
  // Selected before the first request, and again on each new connection.
  int database = 0;
  // For this long, a call tries again if the daemon is away or its reply is lost. Writes then go
  // through HIT.ONCE, and so still apply only once.
  std::chrono::milliseconds retry_for{0};
};

}  // namespace api
}  // namespace hitd
