#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "daemon/commands/command.h"
#include "daemon/net/outbox.h"
#include "daemon/net/session.h"
#include "daemon/resp/reply.h"
#include "daemon/resp/request_batch.h"
#include "daemon/server_state.h"

namespace hitd::daemon {

// Runs one connection's Redis requests, in order.
class RespSession final : public Session, private Client {
 public:
  RespSession(ServerState& server, RequestBatch& batch, Outbox& outbox,
              std::function<void()> resume);

  Progress Run(std::string_view input) override;
  bool MayWrite() override;
  void Reject(std::string_view reason) override;
  void NoteClientGone() override { gone_ = true; }

 private:
  // Where the outbox stood before a command.
  struct Mark {
    size_t offset;
    uint64_t error_count;
  };

  Completion Suspend() override;

  // Returns how much of `input` it consumed.
  size_t RunBatch(std::string_view input);
  // Returns false if the request has to wait and come again.
  bool Execute(const Request& request);
  void Dispatch(const Request& request, bool refused);
  bool IsResident(const Request& request) const;
  void LoadKeys(std::string_view input);

  Mark BeginReply() { return {outbox_.bytes().size(), reply_.error_count()}; }
  void EndReply(const Mark& mark);

  ServerState& server_;
  RequestBatch& batch_;
  Outbox& outbox_;
  std::function<void()> resume_;
  Reply reply_;

  State state_ = State::kReading;
  ParseCursor unfinished_;
  size_t waiting_record_bytes_ = 0;
  bool loaded_ = false;  // For the request that comes next.
  absl::Status load_status_;
  bool gone_ = false;
};

}  // namespace hitd::daemon
