#include "client/library/client.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <utility>

#include "client/library/connection.h"
#include "client/library/exchanges.h"
#include "client/library/request.h"
#include "client/location/socket_location.h"

namespace hitd {
namespace {

using Keys = std::span<const std::string>;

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

void Append(std::vector<std::string>& words, std::initializer_list<std::string> more) {
  words.insert(words.end(), more);
}

std::string WindowWord(const ActionLimit::Window& window) {
  if (const auto* calendar_unit = std::get_if<std::string>(&window)) return *calendar_unit;
  return absl::StrCat(std::get<std::chrono::milliseconds>(window).count(), "ms");
}

}  // namespace

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  std::vector<std::string> failures;
  for (const std::filesystem::path& socket : SocketCandidates(options.socket)) {
    auto connection = std::make_unique<Connection>(socket, options.timeout, options.database);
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

absl::StatusOr<AddReply> Client::AddWithin(std::string_view key, int64_t delta,
                                           const AddOptions& options) {
  if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
  std::vector<std::string> words = {std::string(key), "BYINT", std::to_string(delta)};
  if (options.min) Append(words, {"LBOUND", std::to_string(*options.min)});
  if (options.max) Append(words, {"UBOUND", std::to_string(*options.max)});
  if (options.ttl) Append(words, {"PX", std::to_string(options.ttl->count()), "ENX"});
  const auto reply = AskForIntegers(*connection_, MakeRequest("INCREX", words), 2, timeout_);
  if (!reply.ok()) return reply.status();
  return AddReply{.added = (*reply)[1] == delta, .total = (*reply)[0]};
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

absl::StatusOr<bool> Client::Set(std::string_view key, std::string_view value,
                                 const SetOptions& options) {
  if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
  std::vector<std::string> words = {std::string(key), std::string(value)};
  if (options.when == SetOptions::When::kAbsent) words.emplace_back("NX");
  if (options.when == SetOptions::When::kPresent) words.emplace_back("XX");
  if (options.when == SetOptions::When::kEqual) Append(words, {"IFEQ", options.expected});
  if (options.ttl) Append(words, {"PX", std::to_string(options.ttl->count())});
  if (options.keep_ttl) words.emplace_back("KEEPTTL");
  const auto reply = connection_->Exchange(MakeRequest("SET", words).bytes(), timeout_);
  if (!reply.ok()) return reply.status();
  if ((*reply)->type == REDIS_REPLY_NIL) return false;
  if ((*reply)->type != REDIS_REPLY_STATUS) return UnexpectedReply(*connection_);
  return true;
}

absl::StatusOr<AttemptReply> Client::Attempt(std::span<const ActionLimit> limits,
                                             const AttemptOptions& options) {
  std::vector<std::string> words;
  for (const ActionLimit& limit : limits) {
    if (absl::Status valid = CheckKey(limit.key); !valid.ok()) return valid;
    if (!words.empty()) words.emplace_back("AND");
    Append(words, {limit.key, std::to_string(limit.max), WindowWord(limit.window)});
  }
  Append(words, {"COST", std::to_string(options.cost)});
  if (options.peek) words.emplace_back("PEEK");
  if (options.zone) Append(words, {"ZONE", *options.zone});
  const auto reply = AskForIntegers(*connection_, MakeRequest("HIT.LIMIT", words), 3, timeout_);
  if (!reply.ok()) return reply.status();
  return AttemptReply{(*reply)[0] != 0, (*reply)[1], std::chrono::milliseconds((*reply)[2])};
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
