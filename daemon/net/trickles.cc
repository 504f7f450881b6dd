#include "daemon/net/trickles.h"

#include <sys/epoll.h>

#include <array>
#include <cstdint>
#include <utility>

namespace hitd::daemon {
namespace {

constexpr uint64_t kRoundMs = 5;
constexpr int kMaxReadsPerRound = 256;

}  // namespace

Trickles::Trickles(uv_loop_t* loop, std::function<void(Connection&)> read)
    : read_(std::move(read)),
      epoll_(epoll_create1(EPOLL_CLOEXEC)),
      poll_(loop, this, uv_poll_init, epoll_.get()),
      pause_(loop, this, uv_timer_init) {
  ReadRound();
}

bool Trickles::Add(const Descriptor& socket, Connection& connection) {
  epoll_event event{.events = EPOLLIN, .data = {.ptr = &connection}};
  return epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, socket.get(), &event) == 0;
}

void Trickles::Remove(const Descriptor& socket) {
  epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, socket.get(), nullptr);
}

void Trickles::ReadRound() {
  std::array<epoll_event, kMaxReadsPerRound> ready{};
  const int count = epoll_wait(epoll_.get(), ready.data(), kMaxReadsPerRound, 0);
  for (int i = 0; i < count; ++i) read_(*static_cast<Connection*>(ready[i].data.ptr));
  // With none there is no pause, so an idle daemon never wakes. With too many, the rest come next.
  if (count <= 0 || count == kMaxReadsPerRound) {
    uv_poll_start(poll_.get(), UV_READABLE, Forward<Trickles, &Trickles::ReadRound>);
    return;
  }
  uv_poll_stop(poll_.get());
  uv_timer_start(pause_.get(), Forward<Trickles, &Trickles::ReadRound>, kRoundMs, 0);
}

}  // namespace hitd::daemon
