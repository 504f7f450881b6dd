#include "client/library/connection.h"

#include <absl/strings/str_cat.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <string>
#include <system_error>
#include <utility>

#include "client/library/request.h"

namespace hitd {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxSocketPathBytes = sizeof(sockaddr_un::sun_path) - 1;
constexpr size_t kReadBytes = size_t{16} << 10;

std::string ErrorText(int error) { return std::generic_category().message(error); }

Clock::time_point DeadlineAfter(Connection::Timeout timeout) {
  return timeout ? Clock::now() + *timeout : Clock::time_point::max();
}

int MillisecondsUntil(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT_MAX));
}

// Returns 0 or an errno. Only a blocking connect waits for room in the backlog, and what bounds
// that wait is the send timeout.
int ConnectBlocking(int fd, const std::string& path, Clock::time_point deadline) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, kMaxSocketPathBytes);
  do {
    const int left_ms = std::max(MillisecondsUntil(deadline), 1);
    const timeval limit{.tv_sec = left_ms / 1000, .tv_usec = suseconds_t{left_ms % 1000} * 1000};
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0) return errno;
    if (connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return 0;
    if (errno != EINTR && errno != EAGAIN) return errno;
  } while (Clock::now() < deadline);
  return ETIMEDOUT;
}

}  // namespace

Connection::Connection(std::filesystem::path socket, Timeout connect_timeout, int database)
    : socket_(std::move(socket)), connect_timeout_(connect_timeout), database_(database) {}

absl::Status Connection::Open() {
  Close();
  const std::string& path = socket_.native();
  if (path.size() > kMaxSocketPathBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": a socket's path may have ", kMaxSocketPathBytes, " bytes, not ", path.size()));
  }
  fd_ = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int error = fd_ < 0 ? errno : ConnectBlocking(fd_, path, DeadlineAfter(connect_timeout_));
  if (error == 0) {
    reader_.reset(redisReaderCreate());
    in_database_ = database_ == 0;
    return absl::OkStatus();
  }
  Close();
  const std::string message = absl::StrCat(path, ": ", ErrorText(error));
  if (error == EACCES || error == EPERM) return absl::PermissionDeniedError(message);
  if (error == ETIMEDOUT) return absl::DeadlineExceededError(message);
  return absl::UnavailableError(message);
}

absl::StatusOr<Connection::Reply> Connection::Exchange(std::string_view request, Timeout timeout) {
  auto replies = ExchangeMany(request, 1, timeout);
  if (!replies.ok()) return replies.status();
  return std::move(replies->front());
}

absl::StatusOr<std::vector<Connection::Reply>> Connection::ExchangeMany(std::string_view requests,
                                                                        size_t count,
                                                                        Timeout timeout) {
  if (absl::Status ready = MakeReady(); !ready.ok()) return ready;
  return Converse(requests, count, DeadlineAfter(timeout));
}

absl::Status Connection::MakeReady() {
  if (!IsIdleAndAlive()) {
    if (const absl::Status opened = Open(); !opened.ok()) {
      return absl::Status(opened.code(),
                          absl::StrCat("cannot reach hitd again at ", opened.message()));
    }
  }
  if (in_database_) return absl::OkStatus();
  // Alone, since a request sent behind a SELECT that fails would run in database 0.
  Request select("SELECT", 1);
  select.Add(int64_t{database_});
  const absl::Status status = Converse(select.bytes(), 1, DeadlineAfter(connect_timeout_)).status();
  in_database_ = status.ok();
  if (in_database_) return absl::OkStatus();
  // The caller's request was not sent, so it is not in doubt.
  return absl::Status(absl::IsUnknown(status) ? absl::StatusCode::kUnavailable : status.code(),
                      absl::StrCat("cannot select database ", database_, ": ", status.message()));
}

absl::StatusOr<std::vector<Connection::Reply>> Connection::Converse(std::string_view requests,
                                                                    size_t count,
                                                                    Deadline deadline) {
  const absl::Status sent = Send(requests, deadline);
  std::vector<Reply> replies;
  while (replies.size() < count) {
    // A daemon that hangs up on a request (too large, too many clients) says why first.
    absl::StatusOr<Reply> reply = Receive(sent.ok() ? deadline : Clock::now());
    const bool refused = reply.ok() && (*reply)->type == REDIS_REPLY_ERROR;
    // Closing keeps a late reply from being taken for the next request's.
    if (!sent.ok() || !reply.ok() || (refused && count > 1)) Close();
    if (refused) return absl::FailedPreconditionError(std::string((*reply)->str, (*reply)->len));
    if (!sent.ok()) return sent;
    if (!reply.ok()) return reply.status();
    replies.push_back(*std::move(reply));
  }
  return replies;
}

// Between requests there is nothing to read, unless the daemon has hung up.
bool Connection::IsIdleAndAlive() const { return fd_ >= 0 && !Await(POLLIN, Clock::now()); }

// The daemon drops an unfinished request, so after a failure here nothing has changed.
absl::Status Connection::Send(std::string_view request, Deadline deadline) {
  while (!request.empty()) {
    const ssize_t sent = send(fd_, request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      request.remove_prefix(sent);
    } else if (errno != EAGAIN) {
      const std::string cause = ErrorText(errno);
      return absl::UnavailableError(absl::StrCat("cannot send to ", socket_.native(), ": ", cause));
    } else if (!Await(POLLOUT, deadline)) {
      return absl::DeadlineExceededError(absl::StrCat("timed out sending to ", socket_.native()));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Connection::Reply> Connection::Receive(Deadline deadline) {
  const auto no_reply = [this](const std::string& cause) {
    return absl::UnknownError(absl::StrCat("no reply from ", socket_.native(), ": ", cause));
  };
  std::array<char, kReadBytes> buffer;
  void* reply = nullptr;
  // The read that brought the last reply may have brought this one too.
  while (redisReaderGetReply(reader_.get(), &reply) == REDIS_OK) {
    if (reply != nullptr) return Reply(static_cast<redisReply*>(reply));
    if (!Await(POLLIN, deadline)) return no_reply("timed out");
    const ssize_t received = recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (received < 0) return no_reply(ErrorText(errno));
    if (received == 0) return no_reply("the connection was closed");
    if (redisReaderFeed(reader_.get(), buffer.data(), received) != REDIS_OK) break;
  }
  return absl::UnknownError(
      absl::StrCat("the server at ", socket_.native(), " is not hitd: ", reader_->errstr));
}

bool Connection::Await(short event, Deadline deadline) const {
  pollfd watched{.fd = fd_, .events = event};
  do {
    if (poll(&watched, 1, MillisecondsUntil(deadline)) > 0) return true;
  } while (Clock::now() < deadline);
  return false;
}

void Connection::Close() {
  if (fd_ >= 0) close(std::exchange(fd_, -1));
}

}  // namespace hitd
