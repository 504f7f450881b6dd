#include "daemon/net/listener.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include <spdlog/spdlog.h>

namespace hitd::daemon {
namespace {

constexpr size_t kAcceptsPerTurn = 64;
constexpr uint64_t kRetryMs = 200;

}  // namespace

Listener::Listener(uv_loop_t* loop, Descriptor socket, Accepted accepted)
    : socket_(std::move(socket)),
      accepted_(std::move(accepted)),
      poll_(loop, this, uv_poll_init, socket_.get()),
      retry_(loop, this, uv_timer_init) {
  Watch();
}

void Listener::Watch() {
  if (listening_) uv_poll_start(poll_.get(), UV_READABLE, Forward<Listener, &Listener::OnReadable>);
}

void Listener::StopListening() {
  listening_ = false;
  uv_poll_stop(poll_.get());
  shutdown(socket_.get(), SHUT_RD);
}

void Listener::OnReadable() { AcceptWaiting(kAcceptsPerTurn); }

bool Listener::AcceptWaiting(size_t limit) {
  for (; limit > 0; --limit) {
    Descriptor client(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (client.valid()) {
      accepted_(std::move(client));
    } else if (errno == EAGAIN) {
      return false;
    } else if (errno != EINTR && errno != ECONNABORTED) {
      // The clients keep their place in the backlog.
      spdlog::error("cannot accept a client: {}", std::strerror(errno));
      uv_poll_stop(poll_.get());
      uv_timer_start(retry_.get(), Forward<Listener, &Listener::Watch>, kRetryMs, 0);
      break;
    }
  }
  return true;
}

}  // namespace hitd::daemon
