#pragma once

#include <functional>

#include "daemon/loop/handle.h"
#include "storage/files/descriptor.h"

namespace hitd::daemon {

class Connection;

// The connections that send a one-way hit now and then. Waking the loop for a hit costs its sender
// ten times what the write does, and hitd a sync. So these sockets have an epoll set of their own,
// which the loop ignores for a few milliseconds after each round of reading them.
class Trickles {
 public:
  Trickles(uv_loop_t* loop, std::function<void(Connection&)> read);

  // False if the kernel has no room for it. Closing the socket also removes it.
  bool Add(const Descriptor& socket, Connection& connection);
  void Remove(const Descriptor& socket);

 private:
  void ReadRound();

  std::function<void(Connection&)> read_;
  Descriptor epoll_;
  Handle<uv_poll_t> poll_;
  Handle<uv_timer_t> pause_;
};

}  // namespace hitd::daemon
