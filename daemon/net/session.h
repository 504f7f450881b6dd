#pragma once

#include <cstddef>
#include <string_view>

namespace hitd::daemon {

// The protocol's side of one connection. It puts its replies in the connection's Outbox.
class Session {
 public:
  enum class State {
    kReading,         // Every complete request has run.
    kSuspended,       // It will ask to be resumed.
    kWaitingToWrite,  // Run it again once MayWrite().
    kWaitingToSend,   // Run it again once its replies have mostly left.
    kYielded,         // Run it again once the other clients have had their turn.
    kOverflowed,  // A reply could not be kept. The client must be cut off, and the rest still run.
    kEnded,
  };
  struct Progress {
    size_t consumed_bytes;
    State state;
    size_t request_count;
  };

  virtual ~Session() = default;

  // `input` starts with what the last call left unconsumed.
  virtual Progress Run(std::string_view input) = 0;
  virtual bool MayWrite() = 0;

  // What it keeps for the client beside the two buffers.
  virtual size_t held_bytes() const { return 0; }
  virtual void DropHeld() {}

  // Tells the client why it is being sent away.
  virtual void Reject(std::string_view reason) = 0;
  // Its replies reach nobody from now on.
  virtual void NoteClientGone() = 0;
};

}  // namespace hitd::daemon
