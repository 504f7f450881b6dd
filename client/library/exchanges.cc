#include "client/library/exchanges.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <iterator>

#include "client/library/request_budget.h"

namespace hitd {
namespace {

using Keys = std::span<const std::string>;

// Few enough that the replies fit the socket's buffer while the requests are still being sent.
constexpr size_t kPipelinedRequests = 1000;

}  // namespace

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

absl::StatusOr<std::vector<int64_t>> AskForIntegers(Connection& connection, const Request& request,
                                                    size_t count, Connection::Timeout timeout) {
  const auto reply = connection.Exchange(request.bytes(), timeout);
  if (!reply.ok()) return reply.status();
  std::vector<int64_t> integers;
  for (const redisReply* element : std::span((*reply)->element, (*reply)->elements)) {
    if (element->type != REDIS_REPLY_INTEGER) return UnexpectedReply(connection);
    integers.push_back(element->integer);
  }
  if (integers.size() != count) return UnexpectedReply(connection);
  return integers;
}

absl::StatusOr<std::vector<Connection::Reply>> AskOfEach(Connection& connection,
                                                         std::string_view command, Keys keys,
                                                         Connection::Timeout timeout) {
  std::vector<Connection::Reply> replies;
  while (replies.size() < keys.size()) {
    const size_t count = std::min(kPipelinedRequests, keys.size() - replies.size());
    std::string requests;
    for (const std::string& key : keys.subspan(replies.size(), count)) {
      if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
      requests += MakeRequest(command, {&key, 1}).bytes();
    }
    auto some = connection.ExchangeMany(requests, count, timeout);
    if (!some.ok()) return some.status();
    std::ranges::move(*some, std::back_inserter(replies));
  }
  return replies;
}

}  // namespace hitd
