#include "client/library/client.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <utility>

#include "client/library/connection.h"
#include "client/library/request.h"
#include "client/library/request_budget.h"
#include "client/location/socket_location.h"

namespace hitd {
namespace {

using Keys = std::span<const std::string>;

absl::Status CheckKey(std::string_view key) {
  if (key.size() <= RequestBudget::kMaxKeyBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a key may have ", RequestBudget::kMaxKeyBytes, " bytes, not ", key.size()));
}

absl::StatusOr<std::vector<Keys>> SplitIntoRequests(Keys keys) {
  std::vector<Keys> parts;
  while (!keys.empty()) {
    RequestBudget budget;
    size_t count = 0;
    for (const std::string& key : keys) {
      if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
      if (!budget.TakeKey(key)) break;
      ++count;
    }
    parts.push_back(keys.first(count));
    keys = keys.subspan(count);
  }
  return parts;
}

Request MakeRequest(std::string_view command, std::span<const std::string> arguments) {
  Request request(command, arguments.size());
  for (const std::string& argument : arguments) request.Add(argument);
  return request;
}

absl::Status UnexpectedReply(const Connection& connection) {
  return absl::UnknownError(
      absl::StrCat("unexpected kind of reply from ", connection.socket().native()));
}

absl::StatusOr<int64_t> AskForInteger(Connection& connection, const Request& request,
                                      Connection::Timeout timeout) {
  const auto reply = connection.Exchange(request.bytes(), timeout);
  if (!reply.ok()) return reply.status();
  if ((*reply)->type != REDIS_REPLY_INTEGER) return UnexpectedReply(connection);
  return (*reply)->integer;
}

absl::StatusOr<std::string> AskForText(Connection& connection, const Request& request,
                                       Connection::Timeout timeout) {
  const auto reply = connection.Exchange(request.bytes(), timeout);
  if (!reply.ok()) return reply.status();
  if ((*reply)->type != REDIS_REPLY_STRING && (*reply)->type != REDIS_REPLY_STATUS) {
    return UnexpectedReply(connection);
  }
  return std::string((*reply)->str, (*reply)->len);
}

absl::StatusOr<int64_t> TotalOf(const std::string& key, const redisReply& value) {
  int64_t total = 0;
  if (value.type == REDIS_REPLY_NIL ||
      (value.type == REDIS_REPLY_STRING && absl::SimpleAtoi({value.str, value.len}, &total))) {
    return total;
  }
  return absl::FailedPreconditionError(
      absl::StrCat("the value of \"", absl::Utf8SafeCHexEscape(key), "\" is not a counter"));
}

}  // namespace

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  std::vector<std::string> failures;
  for (const std::filesystem::path& socket : SocketCandidates(options.socket)) {
    auto connection = std::make_unique<Connection>(socket, options.timeout);
    const absl::Status opened = connection->Open();
    if (opened.ok()) return Client(std::move(connection), options.timeout);
    failures.emplace_back(opened.message());
    if (!absl::IsUnavailable(opened)) code = opened.code();
    // This daemon is only busy. Going on would count into another one's data.
    if (absl::IsDeadlineExceeded(opened)) break;
  }
  return absl::Status(code, absl::StrCat("cannot reach hitd at ", absl::StrJoin(failures, "; ")));
}

Client::Client(std::unique_ptr<Connection> connection, Connection::Timeout timeout)
    : connection_(std::move(connection)), timeout_(timeout) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

absl::StatusOr<int64_t> Client::Add(std::string_view key, int64_t delta) {
  if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
  Request request("INCRBY", 2);
  request.Add(key);
  request.Add(delta);
  return AskForInteger(*connection_, request, timeout_);
}

absl::Status Client::AddMany(std::span<const Increment> increments) {
  if (increments.empty()) return absl::OkStatus();
  Request request("HIT.ADD", 2 * increments.size());
  for (const Increment& increment : increments) {
    if (absl::Status valid = CheckKey(increment.key); !valid.ok()) return valid;
    request.Add(increment.key);
    request.Add(increment.delta);
  }
  return AskForText(*connection_, request, timeout_).status();
}

absl::StatusOr<std::vector<int64_t>> Client::Get(Keys keys) {
  const auto parts = SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  std::vector<int64_t> totals;
  for (const Keys part : *parts) {
    const auto reply = connection_->Exchange(MakeRequest("MGET", part).bytes(), timeout_);
    if (!reply.ok()) return reply.status();
    const redisReply& values = **reply;
    if (values.type != REDIS_REPLY_ARRAY || values.elements != part.size()) {
      return UnexpectedReply(*connection_);
    }
    for (size_t i = 0; i < part.size(); ++i) {
      const absl::StatusOr<int64_t> total = TotalOf(part[i], *values.element[i]);
      if (!total.ok()) return total.status();
      totals.push_back(*total);
    }
  }
  return totals;
}

absl::StatusOr<int64_t> Client::Delete(Keys keys) {
  const auto parts = SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  int64_t existed = 0;
  for (const Keys part : *parts) {
    const auto count = AskForInteger(*connection_, MakeRequest("DEL", part), timeout_);
    if (!count.ok()) return count.status();
    existed += *count;
  }
  return existed;
}

absl::StatusOr<ServerInfo> Client::Info() {
  const absl::StatusOr<std::string> text = Call("INFO");
  if (!text.ok()) return text.status();
  return ServerInfo(*text);
}

absl::Status Client::Sync() { return Call("HIT.SYNC").status(); }

absl::Status Client::Compact() {
  return AskForText(*connection_, Request("HIT.COMPACT"), std::nullopt).status();
}

absl::StatusOr<std::string> Client::MakeCheckpoint() {
  return AskForText(*connection_, Request("HIT.CHECKPOINT"), std::nullopt);
}

absl::StatusOr<std::string> Client::Call(std::string_view command,
                                         const std::vector<std::string>& arguments) {
  return AskForText(*connection_, MakeRequest(command, arguments), timeout_);
}

const std::filesystem::path& Client::socket() const { return connection_->socket(); }

}  // namespace hitd
