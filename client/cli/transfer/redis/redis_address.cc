#include "client/cli/transfer/redis/redis_address.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/transfer/row.h"

namespace hitd {
namespace {

constexpr int kMaxPort = 65535;

std::string PercentDecoded(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool is_escape = text.size() >= 3 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
                           absl::ascii_isxdigit(text[2]);
    bytes += is_escape ? absl::HexStringToBytes({text.data() + 1, 2}) : std::string(1, text[0]);
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return bytes;
}

// Cuts `text` at the last `mark`, and returns what followed.
std::optional<std::string_view> CutTail(std::string_view& text, std::string_view mark) {
  const size_t at = text.rfind(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view tail = text.substr(at + mark.size());
  text = text.substr(0, at);
  return tail;
}

bool ReadHostAndPort(std::string_view text, RedisAddress& address) {
  const bool is_bare_ipv6 = !text.starts_with('[') && std::ranges::count(text, ':') > 1;
  if (!is_bare_ipv6 && !text.ends_with(']')) {
    if (const std::optional<std::string_view> digits = CutTail(text, ":")) {
      const int64_t port = ParsePlainInteger(*digits).value_or(0);
      if (port < 1 || port > kMaxPort) return false;
      address.port = static_cast<int>(port);
    }
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  address.host = text;
  return !text.empty() && text.find_first_of("@/?[] ") == std::string_view::npos;
}

// A URL that lacks its scheme must not pass for a path, which messages show.
bool HasCredentials(std::string_view text) {
  const bool is_path = text.starts_with('/') || text.starts_with("./") || text.starts_with("../");
  return !is_path && text.find_first_of("@?") != std::string_view::npos;
}

bool ReadUrl(std::string_view rest, bool is_unix, RedisAddress& address) {
  if (const auto place = is_unix && rest.starts_with('/') ? std::nullopt : CutTail(rest, "@")) {
    // As in redis-cli, a word without a colon is the password.
    const size_t colon = rest.find(':');
    if (colon != std::string_view::npos) address.user = PercentDecoded(rest.substr(0, colon));
    address.password = PercentDecoded(rest.substr(colon + 1));
    rest = *place;
  }
  std::optional<std::string_view> database = CutTail(rest, "?db=");
  if (!is_unix && rest.ends_with('/')) rest.remove_suffix(1);
  if (!is_unix && !database) database = CutTail(rest, "/");
  if (database) {
    address.database = ParsePlainInteger(*database);
    if (address.database.value_or(-1) < 0) return false;
  }
  if (!is_unix) return ReadHostAndPort(rest, address);
  address.socket = PercentDecoded(rest);
  return rest.starts_with('/') && rest.find('?') == std::string_view::npos;
}

}  // namespace

std::string RedisAddress::Name() const {
  if (!socket.empty()) return socket;
  return host.find(':') == std::string_view::npos ? fmt::format("{}:{}", host, port)
                                                  : fmt::format("[{}]:{}", host, port);
}

absl::StatusOr<RedisAddress> ParseRedisAddress(std::string_view what, const std::string& text) {
  RedisAddress address;
  const size_t scheme_end = text.find("://");
  const std::string scheme = scheme_end == std::string_view::npos ? "" : text.substr(0, scheme_end);
  if (scheme == "rediss") {
    return absl::InvalidArgumentError(fmt::format(
        "{}: hit has no TLS; reach that Redis through a tunnel, such as stunnel", what));
  }
  if (scheme == "redis" || scheme == "valkey" || scheme == "unix") {
    const std::string_view rest = std::string_view(text).substr(scheme_end + 3);
    if (ReadUrl(rest, scheme == "unix", address)) return address;
  } else if (scheme_end == std::string_view::npos && !HasCredentials(text)) {
    if (text.find('/') != std::string_view::npos || text.ends_with(".sock"))
      return RedisAddress{.socket = text};
    if (ReadHostAndPort(text, address)) return address;
  }
  return absl::InvalidArgumentError(fmt::format(
      "{} takes HOST:PORT, a socket's path, or redis://USER:PASSWORD@HOST:PORT/DB", what));
}

}  // namespace hitd
