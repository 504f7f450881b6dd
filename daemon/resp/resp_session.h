#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "daemon/commands/command.h"
#include "daemon/net/store_session.h"
#include "daemon/resp/reply.h"
#include "daemon/resp/request_batch.h"

namespace hitd::daemon {

// Runs one connection's Redis requests, in order.
class RespSession final : public StoreSession, private Client {
 public:
  RespSession(ServerState& server, Outbox& outbox, std::function<void()> resume);

  size_t held_bytes() const override { return transaction.held_bytes(); }
  void DropHeld() override { transaction.Free(); }
  void Reject(std::string_view reason) override;

 private:
  // Where the outbox stood before a command.
  struct Mark {
    size_t offset;
    uint64_t error_count;
  };

  Completion Suspend() override;
  Cancellation Departure() override;
  size_t RunBatch(std::string_view input) override;
  std::span<const Key> KeysAhead(std::string_view& input) override;

  size_t RunRequests(std::string_view input);
  // Returns false if the request has to wait and come again.
  bool Execute(const Request& request, std::string_view input);
  bool Dispatch(const Request& request, std::string_view later_input);
  Access PrepareQueued(std::string_view later_input);
  void Queue(const Request& request, std::string_view input);
  void ReplyTooLarge(const Mark& mark, bool changed_nothing);

  Mark BeginReply() { return {outbox_.bytes().size(), reply_.error_count()}; }
  // `request` is null if the batch no longer holds it.
  void EndReply(const Mark& mark, const Request* request);
  void NoteUnanswered(const Request* request, uint64_t errors);

  RequestBatch& batch_;
  Reply reply_;
  ParseCursor unfinished_;
};

}  // namespace hitd::daemon
