#include "tools/fleet/clickhouse/clickhouse.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <curl/curl.h>
#include <fmt/core.h>

#include <array>

#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

// The first three make success mean that every shard took part, whatever the user's profile says.
// The rest leave room for long lists, and bound the memory that ranking many keys takes.
constexpr char kSettings[] =
    "insert_distributed_sync=1&skip_unavailable_shards=0&wait_end_of_query=1"
    "&max_query_size=4194304&distributed_aggregation_memory_efficient=1"
    "&max_bytes_before_external_group_by=1000000000";
constexpr long kConnectTimeoutS = 10;
constexpr size_t kMaxReplyBytes = size_t{1} << 30;
constexpr size_t kQuotedReplyBytes = 400;

size_t KeepReply(char* bytes, size_t /*size*/, size_t count, void* target) {
  auto& reply = *static_cast<std::string*>(target);
  if (reply.size() + count > kMaxReplyBytes) return 0;
  reply.append(bytes, count);
  return count;
}

}  // namespace

ClickHouse::ClickHouse(Endpoint endpoint, std::chrono::seconds timeout)
    : endpoint_(std::move(endpoint)), curl_(curl_easy_init(), &curl_easy_cleanup) {
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "hit-fleet/" HITD_VERSION);
  curl_easy_setopt(curl, CURLOPT_USERNAME, endpoint_.user.c_str());
  curl_easy_setopt(curl, CURLOPT_PASSWORD, endpoint_.password.c_str());
  if (!endpoint_.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint_.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  // A proxy from the environment would see the password, even on its way to loopback.
  if (!endpoint_.is_tls) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectTimeoutS);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(timeout.count()));
  curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 1L << 20);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &KeepReply);
}

absl::Status ClickHouse::Execute(const std::string& statement, std::string_view setting) {
  return Post(setting.empty() ? "" : fmt::format("&{}", setting), statement).status();
}

absl::StatusOr<Result> ClickHouse::Select(const std::string& query) {
  HITD_ASSIGN_OR_RETURN(const std::string reply, Post("", query + " FORMAT JSONCompact"));
  absl::StatusOr<Result> result = ParseResult(reply);
  if (result.ok()) return result;
  return absl::UnavailableError(
      fmt::format("{}: {}", endpoint_.url, std::string(result.status().message())));
}

absl::Status ClickHouse::Insert(std::string_view table, const RowBinary& rows) {
  const std::string statement = fmt::format("INSERT INTO {} FORMAT RowBinary", Table(table));
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(curl_.get(), statement.c_str(), 0), &curl_free);
  return Post(fmt::format("&query={}", escaped.get()), rows.bytes()).status();
}

std::string ClickHouse::Table(std::string_view name) const {
  return fmt::format("`{}`.{}", endpoint_.database, name);
}

absl::StatusOr<std::string> ClickHouse::Post(const std::string& parameters, std::string_view body) {
  CURL* curl = curl_.get();
  // Without "Expect:", a large body waits for a go-ahead that not every proxy gives.
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Expect:"),
                        "Content-Type: application/octet-stream"),
      &curl_slist_free_all);
  std::string reply;
  std::array<char, CURL_ERROR_SIZE> cause{};
  const std::string url = fmt::format("{}?{}{}", endpoint_.url, kSettings, parameters);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  const CURLcode outcome = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);

  long http_status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &http_status);
  if (http_status >= 300) return Refusal(http_status, std::move(reply));
  if (outcome == CURLE_OK) return reply;
  return absl::UnavailableError(fmt::format(
      "cannot reach ClickHouse at {}: {}{}", endpoint_.url,
      cause[0] != '\0' ? cause.data() : curl_easy_strerror(outcome),
      outcome == CURLE_PEER_FAILED_VERIFICATION ? "\nName a private CA with --ca-file." : ""));
}

absl::Status ClickHouse::Refusal(long http_status, std::string reply) const {
  const auto has_code = [&reply](int number) {
    return reply.starts_with(fmt::format("Code: {},", number)) ||
           reply.starts_with(fmt::format("Code: {}.", number));
  };
  // A table or a database, here or on another shard.
  const bool is_missing = has_code(60) || has_code(81) ||
                          (has_code(279) && reply.find("There is no table") != std::string::npos);
  absl::StatusCode code = is_missing ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable;
  if (has_code(388)) code = absl::StatusCode::kResourceExhausted;
  const char* advice = "";
  if (is_missing) advice = "\nRun `hit-fleet init` on every server, or check --database.";
  if (http_status == 401 || http_status == 403) advice = "\nCheck --user and the password.";

  if (!endpoint_.password.empty()) absl::StrReplaceAll({{endpoint_.password, "***"}}, &reply);
  reply.resize(std::min({reply.size(), reply.find("Stack trace"), kQuotedReplyBytes}));
  absl::StrReplaceAll({{"\n", " "}}, &reply);
  absl::StripAsciiWhitespace(&reply);
  return {code, fmt::format("ClickHouse at {} answered {}: {}{}", endpoint_.url, http_status, reply,
                            advice)};
}

}  // namespace hitd::fleet
