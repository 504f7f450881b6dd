#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "daemon/loop/handle.h"
#include "daemon/net/outbox.h"
#include "daemon/net/session.h"
#include "storage/encoding/byte_buffer.h"
#include "storage/files/descriptor.h"

namespace hitd::daemon {

class Connections;

// Gets the connection's outbox, and the call that ends a suspension.
using SessionFactory =
    std::function<std::unique_ptr<Session>(Outbox& outbox, std::function<void()> resume)>;

// One client's socket. It lives until every complete request that the client sent has run, even if
// the client has long gone.
class Connection {
 public:
  Connection(Connections& owner, Descriptor socket, const SessionFactory& make_session);

  size_t buffer_bytes() const { return input_.capacity() + outbox_.capacity_bytes(); }
  bool send_blocked() const { return send_blocked_; }

  // For one that is waiting to write. Returns whether it went on.
  bool RetryWrite();

  // What the client has sent so far still runs and is answered. Its later writes fail.
  void StopReading();
  // The same without the answers.
  void DropReplies();
  // Frees the larger buffer at the client's cost.
  void Evict(std::string_view reason);
  void FreeEmptyBuffers(size_t keep_bytes);

 private:
  friend class Connections;

  void OnEvent(int status, int events);
  void Receive();
  void Run(std::string_view input);
  void Resume();
  void Send();
  void Settle();
  void Watch(int events);

  Connections& owner_;
  Descriptor socket_;
  Handle<uv_poll_t> poll_;
  int watched_events_ = 0;

  ByteBuffer input_;
  Outbox outbox_;
  std::unique_ptr<Session> session_;
  Session::State state_ = Session::State::kReading;
  bool input_ended_ = false;
  bool client_gone_ = false;
  bool send_blocked_ = false;

  // Kept by Connections.
  size_t index_ = 0;
  size_t counted_bytes_ = 0;
  bool listed_as_holding_ = false;
  bool finished_ = false;
};

}  // namespace hitd::daemon
