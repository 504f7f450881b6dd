#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "daemon/net/connection.h"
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

  Connections(uv_loop_t* loop, const Store& store, size_t max_count, size_t max_buffer_bytes)
      : loop_(loop), store_(store), max_count_(max_count), max_buffer_bytes_(max_buffer_bytes) {}

  const ConnectionStats& stats() const { return stats_; }
  size_t holding_count() const { return holding_.size(); }
  size_t vacancies() const { return max_count_ - stats_.open; }

  void Accept(Descriptor socket, const SessionFactory& make_session);

  // Call it after Store::EndTurn(). Returns whether it ran commands, which need another turn.
  bool EndTurn();

  // For now and for every connection to come.
  void StopReading();
  // Gives up on the clients that do not read their replies.
  void DropUnreadReplies();

  // The rest is for Connection.

  uv_loop_t* loop() const { return loop_; }
  uint64_t acknowledged_sequence() const { return store_.acknowledged_sequence(); }
  ByteBuffer& read_buffer() { return read_buffer_; }
  // Less with many clients, so that all can wait for the store with a read's worth each.
  size_t read_bytes() const;

  void ListAsHolding(Connection& connection);
  void ListAsWaiting(Connection& connection) { waiting_.push_back(&connection); }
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

  std::vector<std::unique_ptr<Connection>> all_;
  std::vector<Connection*> holding_;
  std::vector<Connection*> releasing_;
  std::deque<Connection*> waiting_;
  std::vector<Connection*> finished_;
  uint64_t released_sequence_ = 0;
  ByteBuffer read_buffer_;
  bool reading_stopped_ = false;
  bool enforcing_ = false;
  ConnectionStats stats_;
};

}  // namespace hitd::daemon
