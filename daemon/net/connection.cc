#include "daemon/net/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "daemon/net/connections.h"

namespace hitd::daemon {
namespace {

constexpr size_t kKeepBytes = size_t{32} << 10;
constexpr size_t kMaxDiscardedBytes = size_t{16} << 20;

}  // namespace

Connection::Connection(Connections& owner, Descriptor socket, const SessionFactory& make_session)
    : owner_(owner),
      socket_(std::move(socket)),
      poll_(owner.loop(), this, uv_poll_init, socket_.get()),
      session_(make_session(outbox_, [this] { Resume(); })) {
  Watch(UV_READABLE);
}

// A client that does not read may be one that sends its whole pipeline first. It would wait for
// ever unless its requests were taken off the socket.
bool Connection::wants_input() const {
  if (input_ended_) return false;
  if (discarding_) return send_blocked_;
  if (state_ == Session::State::kReading) return backlog_.empty();
  return state_ == Session::State::kWaitingToSend && send_blocked_;
}

size_t Connection::parked_bytes() const {
  if (client_gone_ && is_behind()) return input_.capacity() + backlog_bytes_;
  const bool is_parked = state_ == Session::State::kSuspended ||
                         state_ == Session::State::kWaitingToWrite ||
                         state_ == Session::State::kYielded;
  return is_parked && input_.size() <= 2 * Connections::kMaxReadBytes ? input_.capacity() : 0;
}

bool Connection::can_continue() const {
  if (state_ == Session::State::kYielded) return true;
  if (state_ == Session::State::kReading) return !backlog_.empty();
  return state_ == Session::State::kWaitingToSend && outbox_.unsent_bytes() < Outbox::kFullBytes;
}

void Connection::OnEvent(int status, int events) {
  // libuv stops watching a socket whose peer left replies unread. What it sent is still there.
  if (status < 0) events = std::exchange(watched_events_, 0);
  if ((events & UV_WRITABLE) != 0) send_blocked_ = false;
  if ((events & UV_READABLE) != 0) {
    if (wants_input()) {
      state_ == Session::State::kReading && !discarding_ ? Receive() : ReceiveIntoBacklog();
    } else {
      Watch(watched_events_ & ~UV_READABLE);
      if (state_ == Session::State::kSuspended && HasHungUp()) session_->NoteClientGone();
    }
  }
  const bool has_short_reply =
      !outbox_.empty() && !outbox_.has_held() && buffer_bytes() <= kKeepBytes;
  has_short_reply ? owner_.SettleWithOthers(*this) : Settle();
}

// Unlike the end of its input, this says that it reads nothing either.
bool Connection::HasHungUp() const {
  pollfd state{.fd = socket_.get()};
  return poll(&state, 1, 0) == 1 && (state.revents & POLLHUP) != 0;
}

bool Connection::ReadInto(ByteBuffer& buffer, size_t max_bytes) {
  char* end = buffer.Room(max_bytes);
  const ssize_t got = recv(socket_.get(), end, max_bytes, 0);
  if (got > 0) buffer.EndAt(end + got);
  input_ended_ = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
  return got > 0;
}

// One read a turn, so that every client gets its share.
void Connection::Receive() {
  // The start of a short request moves to the buffer that all share, which is in the cache.
  ByteBuffer& shared = owner_.read_buffer();
  const bool is_short = input_.size() <= Connections::kMaxReadBytes / 16;
  if (is_short) {
    shared.Truncate(0);
    shared.Append(input_.view());
  }
  ByteBuffer& buffer = is_short ? shared : input_;
  const size_t wanted =
      is_short ? owner_.read_bytes() : std::min(input_.size(), Connections::kMaxReadBytes);
  if (!ReadInto(buffer, wanted)) return;
  if (is_short) input_.Truncate(0);
  const size_t size_bytes = buffer.size();
  meter_.NoteRead(Run(buffer.view()), size_bytes, uv_now(owner_.loop()));
}

void Connection::ReceiveIntoBacklog() {
  ByteBuffer& shared = owner_.read_buffer();
  shared.Truncate(0);
  if (!ReadInto(shared, owner_.read_bytes())) return;
  if (discarding_) {
    // One that only ever writes has to find out.
    if ((discarded_bytes_ += shared.size()) > kMaxDiscardedBytes) CutOff();
    return;
  }
  if (backlog_.empty() || backlog_.back().size() >= owner_.read_bytes()) backlog_.emplace_back();
  backlog_.back() += shared.view();
  backlog_bytes_ += shared.size();
}

void Connection::Continue() {
  if (finished_ || !can_continue()) return;
  if (state_ == Session::State::kReading) {
    input_.Append(backlog_.front());
    backlog_bytes_ -= backlog_.front().size();
    backlog_.pop_front();
  }
  Resume();
}

void Connection::DropRequests() {
  input_.Truncate(0);
  backlog_.clear();
  backlog_bytes_ = 0;
  session_->DropHeld();
  discarding_ = true;
}

// `input` is either all of `input_`, or elsewhere while that is empty.
size_t Connection::Run(std::string_view input) {
  const Session::Progress progress = session_->Run(input);
  state_ = progress.state;
  if (state_ == Session::State::kOverflowed) {
    CutOff();
    state_ = Session::State::kYielded;
  }
  if (state_ == Session::State::kEnded) {
    DropRequests();
  } else if (input_.empty()) {
    input_.Append(input.substr(progress.consumed_bytes));
  } else {
    input_.RemovePrefix(progress.consumed_bytes);
    if (input_.capacity() > 4 * std::max(input_.size(), Connections::kMaxReadBytes)) {
      const ByteBuffer outsized = std::exchange(input_, {});
      input_.Append(outsized.view());
    }
  }
  if (state_ == Session::State::kWaitingToWrite) owner_.ListAsWaiting(*this);
  return progress.request_count;
}

void Connection::Resume() {
  Run(input_.view());
  Settle();
}

bool Connection::RetryWrite() {
  if (!session_->MayWrite()) return false;
  Resume();
  return true;
}

void Connection::Send() {
  if (client_gone_) return outbox_.Clear();
  const std::string_view released = outbox_.Release(owner_.acknowledged_sequence());
  if (released.empty() || send_blocked_) return;
  const ssize_t sent = send(socket_.get(), released.data(), released.size(), MSG_NOSIGNAL);
  if (sent >= 0 || errno == EAGAIN || errno == EINTR) {
    outbox_.MarkSent(std::max<ssize_t>(sent, 0));
    has_sent_ |= sent > 0;
    send_blocked_ = sent < static_cast<ssize_t>(released.size());
  } else {
    client_gone_ = true;
    session_->NoteClientGone();
    outbox_.Clear();
  }
}

// Every entry point ends here: it sends what may go, and arranges for whatever comes next.
void Connection::Settle() {
  if (finished_) return;
  if (!outbox_.empty()) meter_.NoteReply();
  Send();
  FreeEmptyBuffers(kKeepBytes);
  const bool reading = state_ == Session::State::kReading;
  if (outbox_.has_held()) owner_.ListAsHolding(*this);
  if (can_continue()) {
    owner_.ListToContinue(*this);
  } else if ((input_ended_ || discarding_) && outbox_.empty() &&
             (reading || state_ == Session::State::kEnded)) {
    return owner_.Finish(*this);
  }
  // A suspended connection stays watched until an event really comes, which saves two calls.
  const int read_events =
      wants_input() ? UV_READABLE : (input_ended_ ? 0 : watched_events_ & UV_READABLE);
  Watch(read_events | (send_blocked_ ? UV_WRITABLE : 0));
  owner_.CountBuffers(*this);
}

void Connection::Watch(int events) {
  const bool is_trickle = events == UV_READABLE && meter_.is_trickle();
  if (in_trickles_ && !is_trickle) owner_.trickles().Remove(socket_);
  in_trickles_ = is_trickle && (in_trickles_ || owner_.trickles().Add(socket_, *this));
  if (in_trickles_) events = 0;
  if (events == std::exchange(watched_events_, events)) return;
  uv_poll_start(poll_.get(), events, [](uv_poll_t* poll, int status, int ready) {
    static_cast<Connection*>(poll->data)->OnEvent(status, ready);
  });
}

void Connection::FreeEmptyBuffers(size_t keep_bytes) {
  if (input_.empty()) input_.Clear(keep_bytes);
  if (outbox_.empty()) outbox_.bytes().Clear(keep_bytes);
}

void Connection::StopReading() { shutdown(socket_.get(), SHUT_RD); }

void Connection::CutOff() {
  shutdown(socket_.get(), SHUT_RDWR);
  client_gone_ = true;
  send_blocked_ = false;
  session_->NoteClientGone();
  outbox_.Clear();
}

void Connection::DropReplies() {
  CutOff();
  Settle();
}

void Connection::Evict(std::string_view reason) {
  // Requests that wait only because replies are unread can all run once those are dropped.
  if ((is_behind() && !client_gone_) ||
      outbox_.capacity_bytes() > request_bytes() - parked_bytes()) {
    return DropReplies();
  }
  DropRequests();
  // Otherwise the error would pass for the reply to a command that is still running.
  if (state_ != Session::State::kSuspended) session_->Reject(reason);
  Settle();
}

}  // namespace hitd::daemon
