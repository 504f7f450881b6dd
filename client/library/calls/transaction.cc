#include <functional>
#include <utility>

#include "client/library/calls/calls.h"

namespace hitd::wire {

struct QueuedCalls {
  template <typename Decoder>
  auto Queue(const Request& request, Decoder decode) {
    auto result = std::make_shared<absl::StatusOr<std::invoke_result_t<Decoder, Field>>>(
        absl::AbortedError("the transaction has not run"));
    validity.Update(request.validity());
    requests += request.Encode();
    fillers.emplace_back([result, decode](Field reply) { *result = DecodePart(reply, decode); });
    return result;
  }

  std::string requests;
  std::vector<std::function<void(Field)>> fillers;
  absl::Status validity;
};

}  // namespace hitd::wire

namespace hitd {
inline namespace api {
namespace {

// EXEC only says that some call was refused as it was queued. That call's own reply says why.
absl::Status CauseOfRefusal(const wire::Connection::Tickets& tickets, const absl::Status& of_exec) {
  for (const std::shared_ptr<wire::Ticket>& ticket : tickets) {
    const auto& outcome = ticket->outcome;
    if (outcome && absl::IsFailedPrecondition(outcome->status())) return outcome->status();
  }
  return of_exec;
}

}  // namespace

Transaction::Transaction() : calls_(std::make_unique<wire::QueuedCalls>()) {}
Transaction::Transaction(Transaction&&) noexcept = default;
Transaction& Transaction::operator=(Transaction&&) noexcept = default;
Transaction::~Transaction() = default;

Transaction::Result<int64_t> Transaction::Add(std::string_view key, int64_t delta) {
  return calls_->Queue(AddRequest(key, delta), wire::AsInteger);
}

Transaction::Result<AddReply> Transaction::AddWithin(std::string_view key, int64_t delta,
                                                     const AddOptions& options) {
  return calls_->Queue(AddWithinRequest(key, delta, options),
                       [delta](Field reply) { return DecodeAdd(reply, delta); });
}

Transaction::Result<AttemptReply> Transaction::Attempt(std::span<const ActionLimit> limits,
                                                       const AttemptOptions& options) {
  return calls_->Queue(AttemptRequest(limits, options), DecodeAttempt);
}

Transaction::Result<bool> Transaction::Set(std::string_view key, std::string_view value,
                                           const SetOptions& options) {
  return calls_->Queue(SetRequest(key, value, options), wire::IsNotNil);
}

Transaction::Result<std::optional<std::string>> Transaction::GetValue(std::string_view key) {
  return calls_->Queue(Request("GET", Request::Key{key}), wire::AsTextOrNil);
}

Transaction::Result<bool> Transaction::Delete(std::string_view key) {
  return calls_->Queue(Request("DEL", Request::Key{key}), wire::AsFlag);
}

Transaction::Result<bool> Transaction::Expire(std::string_view key, const Expiry& expiry,
                                              ExpireIf condition) {
  return calls_->Queue(ExpireRequest(key, expiry, condition), wire::AsFlag);
}

Transaction::Result<ReplyValue> Transaction::Command(std::string_view command,
                                                     const std::vector<std::string>& arguments) {
  return calls_->Queue(wire::RequestFor(command, arguments), wire::AsValue);
}

absl::Status Client::Watch(std::span<const std::string> keys) {
  const auto parts = wire::SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  std::optional<uint64_t>& watched = channel_->watched_generation();
  for (const std::span<const std::string> part : *parts) {
    absl::Status status = Acknowledged(channel_->Ask(wire::RequestFor("WATCH", part)));
    if (!status.ok()) return status;
    if (!watched) watched = channel_->connection().generation();
  }
  return absl::OkStatus();
}

absl::Status Client::Unwatch() {
  channel_->watched_generation().reset();
  return Acknowledged(channel_->Ask(Request("UNWATCH")));
}

absl::StatusOr<bool> Client::Commit(const Transaction& transaction) {
  const wire::QueuedCalls& calls = *transaction.calls_;
  if (once_) return absl::InvalidArgumentError("Once takes a single write, not a transaction");
  if (!calls.validity.ok()) return calls.validity;
  if (absl::Status ready = channel_->MakeReady(); !ready.ok()) return ready;
  wire::Connection& connection = channel_->connection();
  const std::optional<uint64_t> watched = std::exchange(channel_->watched_generation(), {});
  if (watched && *watched != connection.generation()) {
    connection.Close();  // It may hold later watches.
    return false;
  }
  const wire::Connection::Tickets tickets =
      connection.Post(Request("MULTI").Encode() + calls.requests + Request("EXEC").Encode(),
                      calls.fillers.size() + 2, channel_->timeout());
  const absl::StatusOr<wire::Reply> replies = channel_->Collect(*tickets.back());
  if (!replies.ok()) return CauseOfRefusal(tickets, replies.status());
  return Decode(replies, [&calls](Field results) {
    if (results.is_nil()) return false;
    for (size_t i = 0; i < calls.fillers.size(); ++i) calls.fillers[i](results[i]);
    return true;
  });
}

}  // namespace api
}  // namespace hitd
