#include "daemon/resp/resp_session.h"

#include <algorithm>
#include <string>
#include <utility>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command_table.h"
#include "storage/log/record.h"

namespace hitd::daemon {
namespace {

using Outcome = RequestParser::Outcome;

// How far down a pipeline one load looks for misses.
constexpr size_t kMaxKeysAhead = 1024;

size_t MaxRecordBytes(const Request& request) {
  return request.end - request.begin + request.key_count * kMaxRecordOverheadBytes * 2;
}

}  // namespace

RespSession::RespSession(ServerState& server, RequestBatch& batch, Outbox& outbox,
                         std::function<void()> resume)
    : server_(server),
      batch_(batch),
      outbox_(outbox),
      resume_(std::move(resume)),
      reply_(outbox.bytes(), Reply::Format::kResp2) {
  id = server.connections.accepted + 1;
}

Session::Progress RespSession::Run(std::string_view input) {
  state_ = State::kReading;
  if (unfinished_.offset > 0 && batch_.IsUnfinished(input, unfinished_)) return {0, state_};
  unfinished_ = {};

  Keyspace& keyspace = server_.store.keyspace();
  keyspace.set_now_ms(server_.clock.UnixMs());
  size_t consumed = 0;
  for (bool more = true; more;) {
    const size_t reply_offset = outbox_.bytes().size();
    const size_t batch_bytes = RunBatch(input.substr(consumed));
    outbox_.Hold(reply_offset, keyspace.TakeDependency());
    consumed += batch_bytes;
    more = state_ == State::kReading && batch_bytes > 0 && consumed < input.size();
  }
  batch_.Shrink();
  return {consumed, state_};
}

size_t RespSession::RunBatch(std::string_view input) {
  const Outcome rest = batch_.Fill(input, database);
  const Keyspace& keyspace = server_.store.keyspace();
  keyspace.Prefetch(batch_.keys());
  for (const Request& request : batch_.requests()) {
    const bool resident = keyspace.HoldsEveryKey() || IsResident(request);
    if (!load_status_.ok()) [[unlikely]] {
      // The unreadable key may belong to a later request, which will find that out for itself.
      if (resident) load_status_ = absl::OkStatus();
    } else if (!resident) [[unlikely]] {
      const size_t begin = request.begin;
      LoadKeys(input.substr(begin));
      return begin;
    }
    if (!Execute(request)) return request.begin;
    if (state_ != State::kReading) return request.end;
  }
  if (rest == Outcome::kIncomplete) unfinished_ = batch_.cursor();
  if (rest == Outcome::kMalformed) {
    Reject(batch_.error());
    state_ = State::kEnded;
  }
  return batch_.end();
}

bool RespSession::Execute(const Request& request) {
  Store::Admission admission = Store::Admission::kAdmitted;
  if (request.well_formed && request.command->Has(Command::kWrite)) {
    waiting_record_bytes_ = MaxRecordBytes(request);
    admission = server_.store.AdmitWrite(waiting_record_bytes_);
    if (admission == Store::Admission::kWait) [[unlikely]] {
      state_ = State::kWaitingToWrite;
      return false;
    }
  }
  const Mark mark = BeginReply();
  Dispatch(request, admission == Store::Admission::kRefused);
  ++server_.command_count;
  loaded_ = false;
  if (state_ != State::kSuspended) EndReply(mark);
  if (quitting) state_ = State::kEnded;
  return true;
}

void RespSession::Dispatch(const Request& request, bool refused) {
  Call call{batch_.ArgumentsOf(request),
            batch_.KeysOf(request),
            server_.store.keyspace(),
            reply_,
            *this,
            server_};
  if (request.well_formed && !refused && load_status_.ok()) [[likely]] {
    return request.command->run(call);
  }
  if (const absl::Status unread = std::exchange(load_status_, {}); !unread.ok()) {
    return ReplyDiskError(reply_, unread);
  }
  if (!request.well_formed) return RejectRequest(call.arguments, reply_);
  const auto without_writing = request.command->run_without_writing;
  if (without_writing != nullptr && without_writing(call)) return;
  ++server_.refused_write_count;
  ReplyDiskError(reply_, server_.store.refusal());
}

void RespSession::EndReply(const Mark& mark) {
  if (replies_to_skip == 0 && !gone_) [[likely]] {
    return;
  }
  if (replies_to_skip > 0) --replies_to_skip;
  outbox_.bytes().Truncate(mark.offset);
  server_.unanswered_error_count += reply_.error_count() - mark.error_count;
}

bool RespSession::IsResident(const Request& request) const {
  const Keyspace& keyspace = server_.store.keyspace();
  return std::ranges::all_of(batch_.KeysOf(request),
                             [&](const Key& key) { return keyspace.IsResident(key); });
}

// `input` starts with the request that missed. The batch is lost.
void RespSession::LoadKeys(std::string_view input) {
  const Keyspace& keyspace = server_.store.keyspace();
  LoadList keys;
  // A request that misses again has lost keys to eviction while it waited for others. Loading them
  // all brings them in at the same moment.
  bool load_all = loaded_;
  for (bool more = true; more && keys.size() < kMaxKeysAhead; input.remove_prefix(batch_.end())) {
    more = batch_.Fill(input, database) == Outcome::kComplete;
    keyspace.Prefetch(batch_.keys());
    for (const Request& request : batch_.requests()) {
      for (const Key& key : batch_.KeysOf(request)) {
        if (load_all || !keyspace.IsResident(key)) keys.Add(key);
      }
      load_all = false;
    }
  }
  state_ = State::kSuspended;
  server_.store.Load(std::move(keys), [this](const absl::Status& status) {
    loaded_ = true;
    load_status_ = status;
    resume_();
  });
}

Client::Completion RespSession::Suspend() {
  state_ = State::kSuspended;
  return [this](const std::function<void(Reply&)>& write_reply) {
    const Mark mark = BeginReply();
    write_reply(reply_);
    EndReply(mark);
    resume_();
  };
}

bool RespSession::MayWrite() {
  return server_.store.AdmitWrite(waiting_record_bytes_) != Store::Admission::kWait;
}

void RespSession::Reject(std::string_view reason) {
  reply_.Error("ERR " + std::string(reason));
  if (replies_to_skip > 0 || gone_) ++server_.unanswered_error_count;
}

}  // namespace hitd::daemon
