#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "daemon/net/connection.h"
#include "daemon/net/trickles.h"
#include "storage/store.h"

namespace hitd::daemon {

struct ConnectionStats {
  uint64_t open = 0;
  uint64_t accepted = 0;
  uint64_t rejected = 0;
  uint64_t evicted = 0;
  uint64_t buffer_bytes = 0;
};

// All the clients: their number and their buffers stay within the limits, and those that wait for
// the store go on when they can.
class Connections {
 public:
  static constexpr size_t kMaxReadBytes = size_t{64} << 10;

  // It keeps `stats` up to date.
  Connections(uv_loop_t* loop, const Store& store, size_t max_count, size_t max_buffer_bytes,
              ConnectionStats& stats)
      : loop_(loop),
        store_(store),
        max_count_(max_count),
        max_buffer_bytes_(max_buffer_bytes),
        stats_(stats),
        trickles_(loop, [](Connection& connection) { connection.OnEvent(0, UV_READABLE); }) {}

  size_t holding_count() const { return holding_.size(); }
  // How many more may be accepted: to be served, or else to be turned away.
  size_t Room(bool turning_away) const;

  void Accept(Descriptor socket, const SessionFactory& make_session);

  // Call it before Store::EndTurn(), which may wait for a sync.
  void SendReady();
  // Call it after Store::EndTurn(). Returns whether it ran commands, which need another turn.
  bool EndTurn();

  // For now and for every connection to come.
  void StopReading();
  // Gives up on the clients that have read no reply since the last call, or with `all` on any.
  void DropUnreadReplies(bool all);

  // The rest is for Connection.

  uv_loop_t* loop() const { return loop_; }
  uint64_t acknowledged_sequence() const { return store_.acknowledged_sequence(); }
  Trickles& trickles() { return trickles_; }
  ByteBuffer& read_buffer() { return read_buffer_; }
  // Less while much input is parked, so that any number of clients can wait for the store.
  size_t read_bytes() const;

  // Replies that leave together wake a client that serves several connections once, not for each.
  void SettleWithOthers(Connection& connection);
  void ListAsHolding(Connection& connection);
  void ListAsWaiting(Connection& connection) { waiting_.push_back(&connection); }
  void ListToContinue(Connection& connection);
  void CountBuffers(Connection& connection);
  // Destroys it when the turn ends.
  void Finish(Connection& connection);

 private:
  void ReleaseReplies();
  void EnforceBufferLimit();
  void DestroyFinished();

  uv_loop_t* loop_;
  const Store& store_;
  const size_t max_count_;
  const size_t max_buffer_bytes_;
  ConnectionStats& stats_;
  Trickles trickles_;

  std::vector<std::unique_ptr<Connection>> all_;
  std::vector<Connection*> ready_;
  std::vector<Connection*> holding_;
  std::vector<Connection*> releasing_;
  std::deque<Connection*> waiting_;
  std::vector<Connection*> continuing_;
  std::vector<Connection*> finished_;
  uint64_t released_sequence_ = 0;
  size_t parked_bytes_ = 0;
  ByteBuffer read_buffer_;
  bool reading_stopped_ = false;
  bool enforcing_ = false;
};

}  // namespace hitd::daemon
