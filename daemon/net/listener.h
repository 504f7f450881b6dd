#pragma once

#include <cstddef>

#include "daemon/loop/handle.h"
#include "daemon/net/connections.h"
#include "storage/files/descriptor.h"

namespace hitd::daemon {

// Accepts connections. libuv's own listener would close them unseen when descriptors run out.
//
// At the cap, clients first wait in the backlog, since a burst of short connections passes in a
// moment. Only if the cap stays reached are they turned away.
class Listener {
 public:
  Listener(uv_loop_t* loop, Descriptor socket, Connections& connections,
           SessionFactory make_session);

  // Call it when a turn ends.
  void ResumeIfRoom();

  // Refuses new clients. Those that have connected already may have sent their hits and left, so
  // AcceptWaiting() should still take them.
  void StopListening();

  // Returns false once nobody waits.
  bool AcceptWaiting(size_t limit);

 private:
  void Watch();
  void OnReadable();
  void Pause();
  void OnPauseOver();

  Descriptor socket_;
  Connections& connections_;
  SessionFactory make_session_;
  Handle<uv_poll_t> poll_;
  Handle<uv_timer_t> pause_;
  bool listening_ = true;
  bool waiting_for_room_ = false;
  bool turning_away_ = false;
};

}  // namespace hitd::daemon
