#include "client/library/channel.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "client/location/socket_location.h"
#include "hitd/request_budget.h"

namespace hitd::wire {
namespace {

using Keys = std::span<const std::string>;

constexpr size_t kPipelinedRequests = 1000;

}  // namespace

absl::StatusOr<std::shared_ptr<Channel>> Channel::Connect(const ClientOptions& options) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  std::vector<std::string> failures;
  for (const std::filesystem::path& socket : SocketCandidates(options.socket)) {
    auto channel = std::make_shared<Channel>(socket, options);
    const absl::Status opened = channel->connection_.Open();
    if (opened.ok()) return channel;
    failures.emplace_back(opened.message());
    if (!absl::IsUnavailable(opened)) code = opened.code();
    // This daemon is only busy. Going on would count into another one's data.
    if (absl::IsDeadlineExceeded(opened)) break;
  }
  return absl::Status(code, absl::StrCat("cannot reach hitd at ", absl::StrJoin(failures, "; ")));
}

Channel::Channel(std::filesystem::path socket, const ClientOptions& options)
    : connection_(std::move(socket), options.timeout),
      timeout_(options.timeout),
      database_(options.database) {}

absl::StatusOr<Reply> Channel::Ask(const Request& request) { return Exchange(request, timeout_); }

absl::StatusOr<Reply> Channel::Change(const Request& request) {
  return Exchange(request, timeout_);
}

absl::StatusOr<Reply> Channel::Exchange(const Request& request, Timeout timeout) {
  return connection_.Collect(*Post(request), timeout);
}

std::shared_ptr<Ticket> Channel::Post(const Request& request) {
  const absl::Status ready = request.validity().ok() ? MakeReady() : request.validity();
  if (!ready.ok()) return std::make_shared<Ticket>(Ticket{ready});
  return connection_.Post(request.Encode(), 1, timeout_).front();
}

absl::StatusOr<std::vector<Reply>> Channel::AskOfEach(std::string_view command, Keys keys) {
  std::vector<Reply> replies;
  while (replies.size() < keys.size()) {
    const size_t count = std::min(kPipelinedRequests, keys.size() - replies.size());
    std::string requests;
    for (const std::string& key : keys.subspan(replies.size(), count)) {
      if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
      requests += Request(command, key).Encode();
    }
    if (absl::Status ready = MakeReady(); !ready.ok()) return ready;
    for (const std::shared_ptr<Ticket>& ticket : connection_.Post(requests, count, timeout_)) {
      absl::StatusOr<Reply> reply = Collect(*ticket);
      if (!reply.ok()) return reply.status();
      replies.push_back(*std::move(reply));
    }
  }
  return replies;
}

absl::Status Channel::MakeReady() {
  if (!connection_.IsOpen()) {
    if (const absl::Status opened = connection_.Open(); !opened.ok()) {
      return absl::Status(opened.code(),
                          absl::StrCat("cannot reach hitd again at ", opened.message()));
    }
  }
  if (database_ == 0 || selected_generation_ == connection_.generation()) return absl::OkStatus();
  // Alone, since a request sent behind a SELECT that fails would run in database 0.
  const absl::Status status =
      connection_.Exchange(Request("SELECT", database_).Encode(), timeout_).status();
  if (status.ok()) {
    selected_generation_ = connection_.generation();
    return status;
  }
  // The caller's request was not sent, so it is not in doubt.
  return absl::Status(absl::IsUnknown(status) ? absl::StatusCode::kUnavailable : status.code(),
                      absl::StrCat("cannot select database ", database_, ": ", status.message()));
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

Request RequestFor(std::string_view command, std::span<const std::string> arguments) {
  Request request(command);
  for (const std::string& argument : arguments) request.Add(argument);
  return request;
}

}  // namespace hitd::wire
