#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/loop/handle.h"
#include "daemon/net/one_way_meter.h"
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

  size_t buffer_bytes() const { return request_bytes() + outbox_.capacity_bytes(); }
  // The part of that which waits for the store, through no fault of the client's.
  size_t parked_bytes() const;
  // Whether replies wait for the client, and it has taken none since the last call.
  bool CheckStuck() { return !std::exchange(has_sent_, false) && send_blocked_; }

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

  size_t request_bytes() const {
    return input_.capacity() + backlog_bytes_ + session_->held_bytes();
  }
  // Requests have piled up behind replies that the client did not read.
  bool is_behind() const { return state_ == Session::State::kWaitingToSend || !backlog_.empty(); }
  bool wants_input() const;
  bool can_continue() const;

  void OnEvent(int status, int events);
  bool HasHungUp() const;
  bool ReadInto(ByteBuffer& buffer, size_t max_bytes);
  void Receive();
  void ReceiveIntoBacklog();
  void Continue();
  void DropRequests();
  void CutOff();
  // Returns how many requests ran.
  size_t Run(std::string_view input);
  void Resume();
  void Send();
  void Settle();
  void Watch(int events);

  Connections& owner_;
  Descriptor socket_;
  Handle<uv_poll_t> poll_;
  int watched_events_ = 0;
  OneWayMeter meter_;
  bool in_trickles_ = false;  // Which then watches the socket, in place of `poll_`.

  ByteBuffer input_;
  std::list<std::string> backlog_;  // What came after `input_`, while that could not run.
  size_t backlog_bytes_ = 0;
  size_t discarded_bytes_ = 0;
  Outbox outbox_;
  std::unique_ptr<Session> session_;
  Session::State state_ = Session::State::kReading;
  bool input_ended_ = false;
  bool discarding_ = false;  // What the client still sends.
  bool client_gone_ = false;
  bool has_sent_ = false;
  bool send_blocked_ = false;

  // Kept by Connections.
  size_t index_ = 0;
  size_t counted_bytes_ = 0;
  size_t counted_parked_bytes_ = 0;
  bool listed_as_holding_ = false;
  bool listed_to_continue_ = false;
  bool finished_ = false;
};

}  // namespace hitd::daemon
