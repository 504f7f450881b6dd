#include "daemon/resp/resp_session.h"

#include <string>
#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command_table.h"

namespace hitd::daemon {

using Outcome = RequestParser::Outcome;

RespSession::RespSession(ServerState& server, Outbox& outbox, std::function<void()> resume)
    : StoreSession(server, outbox, std::move(resume)),
      Client(keyspace_.watches()),
      batch_(server.batch),
      reply_(outbox.bytes(), Reply::Format::kResp2, max_reply_bytes()) {
  id = server.connections.accepted + 1;
}

size_t RespSession::RunBatch(std::string_view input) {
  if (unfinished_.offset > 0 && batch_.IsUnfinished(input, unfinished_)) return 0;
  unfinished_ = {};
  const size_t consumed = RunRequests(input);
  batch_.Shrink();
  server_.queued_batch.Shrink();
  return consumed;
}

size_t RespSession::RunRequests(std::string_view input) {
  const Space keys_database = database;
  const Outcome rest = batch_.Fill(input, keys_database);
  keyspace_.Prefetch(batch_.keys());
  for (const Request& request : batch_.requests()) {
    const size_t begin = request.begin;
    if (!Execute(request, input)) return begin;
    if (state_ != State::kReading || database != keys_database) return request.end;
  }
  if (rest == Outcome::kIncomplete) unfinished_ = batch_.cursor();
  if (rest == Outcome::kMalformed) {
    Reject(batch_.error());
    state_ = State::kEnded;
  }
  return batch_.end();
}

std::span<const Key> RespSession::KeysAhead(std::string_view& input) {
  input = batch_.Fill(input, database) == Outcome::kComplete ? input.substr(batch_.end()) : "";
  return batch_.keys();
}

bool RespSession::Execute(const Request& request, std::string_view input) {
  const Mark mark = BeginReply();
  if (!request.well_formed) [[unlikely]] {
    const bool is_exec = request.command != nullptr && request.command->Has(Command::kRunsQueue);
    is_exec ? transaction.Reset() : transaction.Spoil();
    RejectRequest(batch_.ArgumentsOf(request), reply_);
  } else if (transaction.is_open() && !request.command->Has(Command::kNeverQueued)) {
    Queue(request, input);
  } else if (!Dispatch(request, input.substr(request.end))) {
    return false;
  }
  if (reply_.TakeOverflow()) [[unlikely]] {
    ReplyTooLarge(
        mark, !request.command->Has(Command::kWrite) && !request.command->Has(Command::kRunsQueue));
  }
  if (state_ != State::kSuspended) EndReply(mark, &request);
  EndRequest(request.end - request.begin, outbox_.bytes().size() - mark.offset);
  if (quitting) state_ = State::kEnded;
  return true;
}

bool RespSession::Dispatch(const Request& request, std::string_view later_input) {
  const Command& command = *request.command;
  Call call{batch_.ArgumentsOf(request), batch_.KeysOf(request), keyspace_, reply_, *this, server_};
  Access access =
      command.Has(Command::kRunsQueue) ? PrepareQueued(later_input) : Fetch(call.keys, later_input);
  const bool has_keys = access == Access::kGranted;
  if (has_keys) access = Admit(batch_.MaxRecordBytes(request));
  if (access == Access::kGranted) [[likely]] {
    command.run(call);
  } else if (access == Access::kFailed && !(has_keys && command.run_without_writing != nullptr &&
                                            command.run_without_writing(call))) {
    if (command.Has(Command::kRunsQueue)) transaction.Reset();
    ReplyDiskError(reply_, failure());
  }
  return access != Access::kLater;
}

StoreSession::Access RespSession::PrepareQueued(std::string_view later_input) {
  RequestBatch& queued = server_.queued_batch;
  queued.FillWith(transaction.queued(), database);
  if (const Access access = Fetch(queued.keys(), later_input); access != Access::kGranted)
    return access;
  size_t record_bytes = 0;
  for (const Request& request : queued.requests()) record_bytes += queued.MaxRecordBytes(request);
  return Admit(record_bytes);
}

void RespSession::Queue(const Request& request, std::string_view input) {
  if (request.command->Has(Command::kSuspends)) {
    transaction.Spoil();
    return reply_.Error(
        fmt::format("ERR '{}' is not allowed inside a transaction", request.command->name));
  }
  const ClientLimits& limits = server_.limits;
  if (!transaction.Queue(input.substr(request.begin, request.end - request.begin),
                         request.word_count, limits)) {
    return reply_.Error(
        fmt::format("ERR a transaction is over the limit of {} bytes or {} arguments",
                    limits.request_bytes, limits.arguments));
  }
  reply_.Status("QUEUED");
}

void RespSession::ReplyTooLarge(const Mark& mark, bool changed_nothing) {
  outbox_.bytes().Truncate(mark.offset);
  const std::string problem =
      fmt::format("the replies are over the limit of {} bytes", max_reply_bytes());
  if (changed_nothing) return reply_.Error("ERR " + problem);
  // An error would say that nothing had changed.
  spdlog::warn("disconnected a client: {}", problem);
  ++server_.connections.evicted;
  state_ = State::kOverflowed;
}

void RespSession::EndReply(const Mark& mark, const Request* request) {
  if (replies_to_skip == 0 && !gone_) [[likely]] {
    return;
  }
  if (replies_to_skip > 0) --replies_to_skip;
  outbox_.bytes().Truncate(mark.offset);
  if (reply_.error_count() != mark.error_count) [[unlikely]] {
    NoteUnanswered(request, reply_.error_count() - mark.error_count);
  }
}

void RespSession::NoteUnanswered(const Request* request, uint64_t errors) {
  UnansweredErrors::Request refused;
  if (request != nullptr && request->command != nullptr) {
    refused = {request->command->name, batch_.KeysOf(*request)};
  }
  server_.unanswered_errors.Note(refused, reply_.last_error(), errors);
}

Client::Completion RespSession::Suspend() {
  state_ = State::kSuspended;
  return [this](const std::function<void(Reply&)>& write_reply) {
    const Mark mark = BeginReply();
    write_reply(reply_);
    if (reply_.TakeOverflow()) ReplyTooLarge(mark, true);
    EndReply(mark, nullptr);
    resume_();
  };
}

Cancellation RespSession::Departure() {
  if (departure_ == nullptr) departure_ = std::make_shared<std::atomic<bool>>(gone_);
  return departure_;
}

void RespSession::Reject(std::string_view reason) {
  reply_.Error("ERR " + std::string(reason));
  if (replies_to_skip > 0 || gone_) NoteUnanswered(nullptr, 1);
}

}  // namespace hitd::daemon
