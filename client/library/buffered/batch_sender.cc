#include "client/library/buffered/batch_sender.h"

#include <absl/strings/str_cat.h>

#include <utility>

#include "client/library/backoff.h"

namespace hitd::buffered {
namespace {

using wire::Request;
using Kind = BatchSender::Outcome::Kind;

// Any other refusal, such as a full disk's, may pass.
bool IsAboutAKey(const absl::Status& status) {
  return wire::IsRefusal(status, "WRONGTYPE") ||
         wire::IsRefusal(status, "ERR value is not an integer") ||
         wire::IsRefusal(status, "ERR increment or decrement would overflow");
}

}  // namespace

BatchSender::BatchSender(std::vector<std::filesystem::path> sockets, ClientOptions options,
                         const std::atomic<bool>& give_up, Pause pause)
    : sockets_(std::move(sockets)),
      options_(std::move(options)),
      give_up_(give_up),
      pause_(std::move(pause)) {
  options_.retry_for = {};
}

BatchSender::Outcome BatchSender::Send(std::span<const Client::Increment> batch) {
  Request add("HIT.ADD");
  for (const auto& [key, delta] : batch) add.Add(key, delta);
  std::optional<Doubt> doubt;
  for (wire::Backoff backoff; !give_up_;) {
    absl::StatusOr<Outcome> outcome = Try(add, doubt);
    last_failure_ = outcome.status();
    if (outcome.ok()) return *std::move(outcome);
    pause_(last_failure_, backoff.Next());
  }
  return {doubt ? Kind::kUnknown : Kind::kUnsent,
          absl::DeadlineExceededError(absl::StrCat("the counter's close_timeout has passed",
                                                   last_failure_.ok() ? "" : ": ",
                                                   last_failure_.message()))};
}

absl::StatusOr<BatchSender::Outcome> BatchSender::Try(const Request& add,
                                                      std::optional<Doubt>& doubt) {
  if (!channel_) {
    auto connected = wire::Channel::Connect(sockets_, options_, &give_up_);
    if (!connected.ok()) return connected.status();
    channel_ = *std::move(connected);
  }
  if (doubt) {
    if (absl::Status ready = channel_->MakeReady(); !ready.ok()) return ready;
    // No key has the writer's name. PERSIST's reply is an integer, and the batch's is not.
    const absl::StatusOr<bool> has_run =
        wire::Decode(ExchangeDurably(doubt->id.Wrap(Request("PERSIST", doubt->id.writer))),
                     [](wire::Field reply) { return !reply.is_integer(); });
    if (!has_run.ok()) return has_run.status();
    if (*has_run) return Outcome();
    if (doubt->memory.MayHaveLapsed()) {
      return Outcome{Kind::kUnknown, absl::UnknownError("its reply was lost, and the daemon was "
                                                        "away for longer than its --once-ttl")};
    }
    doubt.reset();
  }
  const absl::StatusOr<wire::OnceMemory> memory = channel_->MakeReadyForOnce();
  if (!memory.ok()) return memory.status();
  const wire::OnceId& id = writer_.Next();
  const absl::Status status = wire::Acknowledged(ExchangeDurably(id.Wrap(add)));
  if (status.ok()) return Outcome();
  if (IsAboutAKey(status)) return Outcome{Kind::kBadKey, status};
  if (absl::IsUnknown(status)) doubt = Doubt{id, *memory};
  return status;
}

// Under --sync INTERVAL a reply comes before the disk has the write, and only the last batch could
// be asked about afterwards. So each one is synced before the next.
absl::StatusOr<wire::Reply> BatchSender::ExchangeDurably(const Request& write) {
  wire::Connection& connection = channel_->connection();
  absl::StatusOr<wire::Reply> reply = connection.Exchange(write.Encode(), options_.timeout);
  if (!reply.ok()) return reply;
  const absl::Status synced =
      wire::Acknowledged(connection.Exchange(Request("HIT.SYNC").Encode(), options_.timeout));
  if (synced.ok()) return reply;
  return absl::UnknownError(absl::StrCat("cannot sync: ", synced.message()));
}

}  // namespace hitd::buffered
