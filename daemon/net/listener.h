#pragma once

#include <cstddef>
#include <functional>

#include "daemon/loop/handle.h"
#include "storage/files/descriptor.h"

namespace hitd::daemon {

// Accepts connections. libuv's own listener would close them unseen when descriptors run out.
class Listener {
 public:
  using Accepted = std::function<void(Descriptor)>;

  Listener(uv_loop_t* loop, Descriptor socket, Accepted accepted);

  // Refuses new clients. Those that have connected already may have sent their hits and left, so
  // AcceptWaiting() should still take them.
  void StopListening();

  // Returns false once nobody waits.
  bool AcceptWaiting(size_t limit);

 private:
  void Watch();
  void OnReadable();

  Descriptor socket_;
  Accepted accepted_;
  Handle<uv_poll_t> poll_;
  Handle<uv_timer_t> retry_;
  bool listening_ = true;
};

}  // namespace hitd::daemon
