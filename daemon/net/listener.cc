#include "daemon/net/listener.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include <spdlog/spdlog.h>

namespace hitd::daemon {
namespace {

constexpr size_t kAcceptsPerTurn = 64;
constexpr uint64_t kPauseMs = 100;

}  // namespace

Listener::Listener(uv_loop_t* loop, ListeningSocket socket, Connections& connections,
                   SessionFactory make_session)
    : socket_(std::move(socket.descriptor)),
      is_inherited_(socket.is_inherited),
      connections_(connections),
      make_session_(std::move(make_session)),
      poll_(loop, this, uv_poll_init, socket_.get()),
      pause_(loop, this, uv_timer_init) {
  Watch();
}

void Listener::Watch() {
  if (listening_) uv_poll_start(poll_.get(), UV_READABLE, Forward<Listener, &Listener::OnReadable>);
}

void Listener::StopListening() {
  listening_ = false;
  uv_poll_stop(poll_.get());
  if (!is_inherited_) shutdown(socket_.get(), SHUT_RD);
}

void Listener::OnReadable() {
  const size_t room = connections_.Room(turning_away_);
  waiting_for_room_ = room == 0;
  waiting_for_room_ ? Pause() : static_cast<void>(AcceptWaiting(std::min(room, kAcceptsPerTurn)));
}

void Listener::Pause() {
  uv_poll_stop(poll_.get());
  uv_timer_start(pause_.get(), Forward<Listener, &Listener::OnPauseOver>, kPauseMs, 0);
}

void Listener::OnPauseOver() {
  turning_away_ = std::exchange(waiting_for_room_, false);
  Watch();
}

void Listener::ResumeIfRoom() {
  if (connections_.Room(false) > 0) turning_away_ = false;
  if (!waiting_for_room_ || connections_.Room(turning_away_) == 0) return;
  waiting_for_room_ = false;
  uv_timer_stop(pause_.get());
  Watch();
}

bool Listener::AcceptWaiting(size_t limit) {
  for (; limit > 0; --limit) {
    Descriptor client(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (client.valid()) {
      connections_.Accept(std::move(client), make_session_);
    } else if (errno == EAGAIN) {
      return false;
    } else if (errno != EINTR && errno != ECONNABORTED) {
      // The clients keep their place in the backlog.
      spdlog::error("cannot accept a client: {}", std::strerror(errno));
      Pause();
      break;
    }
  }
  return true;
}

}  // namespace hitd::daemon
