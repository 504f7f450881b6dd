#include "client/library/connection.h"

#include <absl/strings/str_cat.h>
#include <hiredis.h>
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

namespace hitd::wire {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kMaxSocketPathBytes = sizeof(sockaddr_un::sun_path) - 1;
constexpr size_t kReadBytes = size_t{16} << 10;
constexpr int kGiveUpCheckMs = 50;

std::string ErrorText(int error) { return std::generic_category().message(error); }

}  // namespace

Clock::time_point DeadlineAfter(Timeout timeout) {
  constexpr std::chrono::milliseconds kAsGoodAsNone =
      std::chrono::years(100);  // Much more would overflow the clock.
  if (!timeout || *timeout >= kAsGoodAsNone) return Clock::time_point::max();
  return Clock::now() + std::max(*timeout, std::chrono::milliseconds(0));
}

void Connection::FreeReader::operator()(redisReader* reader) const { redisReaderFree(reader); }

Connection::Connection(std::filesystem::path socket, Timeout connect_timeout,
                       const std::atomic<bool>* give_up)
    : socket_(std::move(socket)), connect_timeout_(connect_timeout), give_up_(give_up) {}

absl::Status Connection::Open() {
  Close();
  const std::string& path = socket_.native();
  if (path.size() > kMaxSocketPathBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, ": a socket's path may have ", kMaxSocketPathBytes, " bytes, not ", path.size()));
  }
  fd_ = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int error = fd_ < 0 ? errno : ConnectBlocking(DeadlineAfter(connect_timeout_));
  if (error == 0) {
    reader_.reset(CreateReplyReader());
    opener_ = getpid();
    ++generation_;
    return absl::OkStatus();
  }
  Close();
  const std::string message = absl::StrCat(path, ": ", ErrorText(error));
  if (error == EACCES || error == EPERM) return absl::PermissionDeniedError(message);
  if (error == ETIMEDOUT) return absl::DeadlineExceededError(message);
  return absl::UnavailableError(message);
}

void Connection::Close() { CloseWith(NoReply("the connection was closed")); }

// While no reply is awaited there is nothing to read, unless the daemon has hung up.
bool Connection::IsOpen() const {
  if (fd_ < 0 || opener_ != getpid()) return false;
  return !awaited_.empty() || Await(POLLIN, Clock::now()) == 0;
}

Connection::Tickets Connection::Post(std::string_view requests, size_t count, Timeout timeout) {
  Tickets tickets(count);
  for (std::shared_ptr<Ticket>& ticket : tickets) ticket = std::make_shared<Ticket>();
  const absl::Status sent = Send(requests, DeadlineAfter(timeout));
  awaited_.insert(awaited_.end(), tickets.begin(), tickets.end());
  if (!sent.ok()) SettleFailedSend(sent, tickets);
  return tickets;
}

absl::StatusOr<Reply> Connection::Collect(Ticket& ticket, Timeout timeout) {
  if (opener_ != getpid()) Close();
  const Deadline deadline = DeadlineAfter(timeout);
  while (!ticket.outcome) {
    // Closing keeps a late reply from being taken for the next request's.
    if (const absl::Status settled = SettleOldest(deadline); !settled.ok()) CloseWith(settled);
  }
  return std::exchange(*ticket.outcome, absl::InternalError("this reply was already taken"));
}

// Returns 0 or an errno. Only a blocking connect waits for room in the backlog, and what bounds
// that wait is the send timeout.
int Connection::ConnectBlocking(Deadline deadline) const {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_.native().copy(address.sun_path, kMaxSocketPathBytes);
  do {
    const int left_ms = std::max(NextWaitMs(deadline), 1);
    const timeval limit{.tv_sec = left_ms / 1000, .tv_usec = suseconds_t{left_ms % 1000} * 1000};
    if (setsockopt(fd_, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0) return errno;
    if (connect(fd_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return 0;
    if (errno != EINTR && errno != EAGAIN) return errno;
  } while (!IsOver(deadline));
  return ETIMEDOUT;
}

absl::Status Connection::Send(std::string_view requests, Deadline deadline) {
  while (!requests.empty()) {
    const ssize_t sent = send(fd_, requests.data(), requests.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      requests.remove_prefix(sent);
      continue;
    }
    if (errno != EAGAIN) {
      const std::string cause = ErrorText(errno);
      return absl::UnavailableError(absl::StrCat("cannot send to ", socket_.native(), ": ", cause));
    }
    // The daemon may take no more until its earlier replies are read.
    const short ready = Await(POLLOUT | POLLIN, deadline);
    if (ready == 0) {
      return absl::DeadlineExceededError(absl::StrCat("timed out sending to ", socket_.native()));
    }
    if ((ready & POLLIN) != 0 && !ReadSome().ok()) {
      return absl::UnavailableError(
          absl::StrCat("cannot send to ", socket_.native(), ": the connection was closed"));
    }
  }
  return absl::OkStatus();
}

// The daemon drops an unfinished request, so the last one has changed nothing. If the daemon hung
// up on it (too large, too many clients), it said why first.
void Connection::SettleFailedSend(const absl::Status& failure, const Tickets& unsent) {
  while (!awaited_.empty() && SettleOldest(Clock::now()).ok()) {
  }
  std::optional<absl::StatusOr<Reply>>& last = unsent.back()->outcome;
  const bool refused = last && !last->ok();
  Close();
  if (!refused) last = failure;
}

absl::Status Connection::SettleOldest(Deadline deadline) {
  void* parsed = nullptr;
  // The read that brought the last reply may have brought this one too.
  while (redisReaderGetReply(reader_.get(), &parsed) == REDIS_OK && parsed == nullptr) {
    if (Await(POLLIN, deadline) == 0) return NoReply("timed out");
    if (absl::Status read = ReadSome(); !read.ok()) return read;
  }
  if (parsed == nullptr) {
    return absl::UnknownError(
        absl::StrCat("the server at ", socket_.native(), " is not hitd: ", reader_->errstr));
  }
  Reply reply(static_cast<redisReply*>(parsed));
  std::optional<absl::StatusOr<Reply>>& outcome = awaited_.front()->outcome;
  if (reply->type == REDIS_REPLY_ERROR) {
    outcome = absl::FailedPreconditionError(std::string(reply->str, reply->len));
  } else {
    outcome = std::move(reply);
  }
  awaited_.pop_front();
  return absl::OkStatus();
}

absl::Status Connection::ReadSome() {
  std::array<char, kReadBytes> buffer;
  const ssize_t received = recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (received < 0) return NoReply(ErrorText(errno));
  if (received == 0) return NoReply("the connection was closed");
  if (redisReaderFeed(reader_.get(), buffer.data(), received) != REDIS_OK) {
    return NoReply(reader_->errstr);
  }
  return absl::OkStatus();
}

short Connection::Await(short events, Deadline deadline) const {
  pollfd watched{.fd = fd_, .events = events};
  do {
    if (poll(&watched, 1, NextWaitMs(deadline)) > 0) return watched.revents;
  } while (!IsOver(deadline));
  return 0;
}

int Connection::NextWaitMs(Deadline deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  const int most = give_up_ == nullptr ? INT_MAX : kGiveUpCheckMs;
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, most));
}

bool Connection::IsOver(Deadline deadline) const {
  return Clock::now() >= deadline || (give_up_ != nullptr && *give_up_);
}

absl::Status Connection::NoReply(const std::string& cause) const {
  return absl::UnknownError(absl::StrCat("no reply from ", socket_.native(), ": ", cause));
}

void Connection::CloseWith(const absl::Status& outcome) {
  if (fd_ >= 0) close(std::exchange(fd_, -1));
  for (const std::shared_ptr<Ticket>& ticket : awaited_) ticket->outcome = outcome;
  awaited_.clear();
}

}  // namespace hitd::wire
