#include "tools/fleet/clickhouse/endpoint.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "storage/status_macros.h"
#include "tools/fleet/clickhouse/sql.h"

namespace hitd::fleet {
namespace {

constexpr size_t kMaxPasswordBytes = 4096;

std::string WordOrVariable(const std::optional<std::string>& word, const char* variable,
                           const char* otherwise = "") {
  if (word) return *word;
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

absl::StatusOr<std::string> ReadPassword(const EndpointWords& words) {
  const std::string path = WordOrVariable(words.password_file, "HITD_FLEET_PASSWORD_FILE");
  if (path.empty()) return WordOrVariable(std::nullopt, "HITD_FLEET_PASSWORD");
  std::ifstream file(path, std::ios::binary);
  std::string password(kMaxPasswordBytes + 1, '\0');
  file.read(password.data(), std::ssize(password));
  if (!file.is_open() || file.bad()) {
    // The path is left out: somebody will pass the password itself here.
    return absl::ErrnoToStatus(errno, "cannot read the password file");
  }
  password.resize(file.gcount());
  const bool is_long = password.size() > kMaxPasswordBytes;
  if (password.ends_with('\n')) password.pop_back();
  if (password.ends_with('\r')) password.pop_back();
  if (is_long || password.find_first_of(std::string_view("\n\0", 2)) != std::string::npos) {
    return absl::InvalidArgumentError("the password file must hold one short line: the password");
  }
  return password;
}

std::string PartOf(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return "";
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, &curl_free);
  return text;
}

bool IsLoopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == 127;
  return host == "[::1]" || absl::AsciiStrToLower(host) == "localhost";
}

absl::StatusOr<Endpoint> WithUrl(Endpoint endpoint, const std::string& text,
                                 bool allow_clear_password) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), &curl_url_cleanup);
  const bool parses = curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
  const std::string scheme = parses ? PartOf(url.get(), CURLUPART_SCHEME) : "";
  if (scheme != "http" && scheme != "https") {
    return absl::InvalidArgumentError(
        "the URL must be like https://clickhouse.example:8443 or http://127.0.0.1:8123");
  }
  endpoint.url = PartOf(url.get(), CURLUPART_URL);
  endpoint.is_tls = scheme == "https";
  if (!endpoint.is_tls && !endpoint.password.empty() && !allow_clear_password &&
      !IsLoopback(PartOf(url.get(), CURLUPART_HOST))) {
    return absl::InvalidArgumentError(
        fmt::format("the password would travel in clear to {}; use https://, or on a network that "
                    "you trust, --allow-clear-password",
                    endpoint.url));
  }
  return endpoint;
}

}  // namespace

absl::StatusOr<std::vector<Endpoint>> ResolveEndpoints(const EndpointWords& words) {
  const std::string urls = WordOrVariable(words.urls, "HITD_FLEET_URL");
  if (urls.empty()) {
    return absl::InvalidArgumentError(
        "name ClickHouse's HTTP interface with --url or HITD_FLEET_URL, such as "
        "http://127.0.0.1:8123");
  }
  if (urls.find_first_of("@?#") != std::string::npos) {
    return absl::InvalidArgumentError(
        "the URL may hold no user, password or query; use --user, and --password-file or "
        "HITD_FLEET_PASSWORD");
  }
  Endpoint shared = {.user = WordOrVariable(words.user, "HITD_FLEET_USER", "default"),
                     .ca_file = WordOrVariable(words.ca_file, "HITD_FLEET_CA_FILE"),
                     .database = WordOrVariable(words.database, "HITD_FLEET_DATABASE", "hitd")};
  if (shared.user.find(':') != std::string::npos) {
    return absl::InvalidArgumentError(
        "the user's name may hold no colon; the password goes in --password-file");
  }
  HITD_RETURN_IF_ERROR(ParsePlainName("the database", shared.database).status());
  HITD_ASSIGN_OR_RETURN(shared.password, ReadPassword(words));

  std::vector<Endpoint> endpoints;
  for (const absl::string_view url : absl::StrSplit(urls, ',')) {
    HITD_ASSIGN_OR_RETURN(endpoints.emplace_back(),
                          WithUrl(shared, std::string(url), words.allow_clear_password));
  }
  return endpoints;
}

}  // namespace hitd::fleet
