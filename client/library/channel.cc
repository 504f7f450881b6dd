#include "client/library/channel.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "client/library/backoff.h"

namespace hitd::wire {
namespace {

constexpr size_t kPipelinedRequests = 1000;

bool MayPass(const absl::Status& failure) {
  return absl::IsUnknown(failure) || absl::IsUnavailable(failure) ||
         absl::IsDeadlineExceeded(failure);
}

// Returns the last try's result.
template <typename Try>
auto Retry(std::chrono::milliseconds span, Try attempt) {
  const auto deadline = DeadlineAfter(span);
  for (Backoff backoff;;) {
    auto result = attempt();
    if (!MayPass(result.status())) return result;
    const auto next_try = std::chrono::steady_clock::now() + backoff.Next();
    if (next_try >= deadline) return result;
    std::this_thread::sleep_until(next_try);
  }
}

// The caller's own request was not sent, so it is not in doubt.
absl::Status FailedBeforehand(const std::string& step, const absl::Status& cause) {
  return absl::Status(absl::IsUnknown(cause) ? absl::StatusCode::kUnavailable : cause.code(),
                      absl::StrCat("cannot ", step, ": ", cause.message()));
}

std::chrono::nanoseconds AsOnceTtl(Field setting) {
  absl::Duration ttl;
  setting.Require(absl::ParseDuration(setting[1].Text(), &ttl));
  return absl::ToChronoNanoseconds(ttl);
}

absl::StatusOr<std::shared_ptr<Channel>> ConnectToFirst(
    std::span<const std::filesystem::path> sockets, const ClientOptions& options,
    const std::atomic<bool>* give_up) {
  absl::StatusCode code = absl::StatusCode::kUnavailable;
  std::vector<std::string> failures;
  for (const std::filesystem::path& socket : sockets) {
    auto channel = std::make_shared<Channel>(socket, options, give_up);
    const absl::Status opened = channel->connection().Open();
    if (opened.ok()) return channel;
    failures.emplace_back(opened.message());
    if (!absl::IsUnavailable(opened)) code = opened.code();
    // This daemon is only busy. Going on would count into another one's data.
    if (absl::IsDeadlineExceeded(opened)) break;
  }
  return absl::Status(code, absl::StrCat("cannot reach hitd at ", absl::StrJoin(failures, "; ")));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Channel>> Channel::Connect(
    std::span<const std::filesystem::path> sockets, const ClientOptions& options,
    const std::atomic<bool>* give_up) {
  return Retry(options.retry_for, [&] { return ConnectToFirst(sockets, options, give_up); });
}

Channel::Channel(std::filesystem::path socket, const ClientOptions& options,
                 const std::atomic<bool>* give_up)
    : connection_(std::move(socket), options.timeout, give_up),
      timeout_(options.timeout),
      database_(options.database),
      retry_for_(options.retry_for) {}

absl::StatusOr<Reply> Channel::Ask(const Request& request) {
  return Retry(retry_for_, [&] { return Exchange(request, timeout_); });
}

absl::StatusOr<std::vector<Reply>> Channel::AskMany(std::span<const Request> requests) {
  return Retry(retry_for_, [&] { return ExchangeMany(requests); });
}

absl::StatusOr<Reply> Channel::Change(const Request& request, const OnceId* id) {
  if (retry_for_.count() <= 0) {
    return id == nullptr ? Exchange(request, timeout_) : Exchange(id->Wrap(request), timeout_);
  }
  const Request wrapped = (id == nullptr ? writer_.Next() : *id).Wrap(request);
  if (!wrapped.validity().ok()) return wrapped.validity();
  std::vector<OnceMemory> doubts;  // One for each try that may have run.
  const auto forgotten = [&] { return std::ranges::any_of(doubts, &OnceMemory::MayHaveLapsed); };
  absl::StatusOr<Reply> reply = Retry(retry_for_, [&]() -> absl::StatusOr<Reply> {
    const absl::StatusOr<OnceMemory> memory = MakeReadyForOnce();
    if (forgotten()) return absl::AbortedError("the daemon's --once-ttl is too short to ask again");
    if (!memory.ok()) return memory.status();
    absl::StatusOr<Reply> outcome = connection_.Exchange(wrapped.Encode(), timeout_);
    if (forgotten()) return absl::AbortedError("a retry outlasted --once-ttl, so even twice");
    if (absl::IsUnknown(outcome.status())) doubts.push_back(*memory);
    return outcome;
  });
  if (reply.ok() || doubts.empty()) return reply;
  // Even after a refusal: the first try may still wait in the daemon's socket.
  return absl::UnknownError(absl::StrCat("the write may have run: ", reply.status().message()));
}

absl::StatusOr<Reply> Channel::Exchange(const Request& request, Timeout timeout) {
  return connection_.Collect(*Post(request), timeout);
}

absl::StatusOr<std::vector<Reply>> Channel::ExchangeMany(std::span<const Request> requests) {
  for (const Request& request : requests) {
    if (!request.validity().ok()) return request.validity();
  }
  std::vector<Reply> replies;
  while (replies.size() < requests.size()) {
    const size_t count = std::min(kPipelinedRequests, requests.size() - replies.size());
    std::string bytes;
    for (const Request& each : requests.subspan(replies.size(), count)) bytes += each.Encode();
    if (absl::Status ready = MakeReady(); !ready.ok()) return ready;
    for (const std::shared_ptr<Ticket>& ticket : connection_.Post(bytes, count, timeout_)) {
      absl::StatusOr<Reply> reply = Collect(*ticket);
      if (!reply.ok()) return reply.status();
      replies.push_back(*std::move(reply));
    }
  }
  return replies;
}

std::shared_ptr<Ticket> Channel::Post(const Request& request) {
  const absl::Status ready = request.validity().ok() ? MakeReady() : request.validity();
  if (!ready.ok()) return std::make_shared<Ticket>(Ticket{ready});
  return connection_.Post(request.Encode(), 1, timeout_).front();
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
  if (!status.ok()) return FailedBeforehand(absl::StrCat("select database ", database_), status);
  selected_generation_ = connection_.generation();
  return absl::OkStatus();
}

absl::StatusOr<OnceMemory> Channel::MakeReadyForOnce() {
  if (absl::Status ready = MakeReady(); !ready.ok()) return ready;
  if (once_ttl_generation_ != connection_.generation()) {
    const Request request("CONFIG", "GET", "once-ttl");
    const auto ttl = Decode(connection_.Exchange(request.Encode(), timeout_), AsOnceTtl);
    if (!ttl.ok()) return FailedBeforehand("read the daemon's --once-ttl", ttl.status());
    once_ttl_ = *ttl;
    once_ttl_generation_ = connection_.generation();
  }
  return OnceMemory(once_ttl_);
}

}  // namespace hitd::wire
