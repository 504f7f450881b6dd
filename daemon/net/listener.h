#pragma once

#include <cstddef>

#include "daemon/loop/handle.h"
#include "daemon/net/connections.h"
#include "storage/files/descriptor.h"
#include "storage/files/file_system.h"

namespace hitd::daemon {

enum class Protocol { kRedis, kMemcached };

struct ListeningSocket {
  Descriptor descriptor;
  Path path;
  Protocol protocol = Protocol::kRedis;
  bool is_inherited = false;  // Then it outlives this process, with the clients that wait in it.
};

// Accepts connections. libuv's own listener would close them unseen when descriptors run out.
//
// At the cap, clients first wait in the backlog, since a burst of short connections passes in a
// moment. Only if the cap stays reached are they turned away.
class Listener {
 public:
  Listener(uv_loop_t* loop, ListeningSocket socket, Connections& connections,
           SessionFactory make_session);

  // Call it when a turn ends.
  void ResumeIfRoom();

  // Refuses new clients. Those that have connected already may have sent their hits and left, so
  // DrainBacklog() should still take them. An inherited socket keeps both for the next daemon.
  void StopListening();
  // Returns false once it has nobody more to take.
  bool DrainBacklog(size_t limit) { return !is_inherited_ && AcceptWaiting(limit); }

 private:
  bool AcceptWaiting(size_t limit);
  void Watch();
  void OnReadable();
  void Pause();
  void OnPauseOver();

  Descriptor socket_;
  const bool is_inherited_;
  Connections& connections_;
  SessionFactory make_session_;
  Handle<uv_poll_t> poll_;
  Handle<uv_timer_t> pause_;
  bool listening_ = true;
  bool waiting_for_room_ = false;
  bool turning_away_ = false;
};

}  // namespace hitd::daemon
