#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/library/channel.h"
#include "hitd/client.h"

namespace hitd::buffered {

// Gets one batch of increments at a time onto the daemon's disk, once. For one thread.
//
// A batch whose reply is lost is not sent again under its id: a daemon that has forgotten the id
// would count it twice. A write that changes nothing goes under that id instead. Either the reply
// is the batch's, which so has run, or the id is now used up, and the batch never will under it.
class BatchSender {
 public:
  struct Outcome {
    enum class Kind {
      kDurable,
      kBadKey,   // None of it has run, because of some key's value.
      kUnsent,   // None of it has run, and the sender was told to give up.
      kUnknown,  // It cannot be told whether it has run.
    };

    Kind kind = Kind::kDurable;
    absl::Status cause;
  };

  // Is told of each failure, and waits that long, or until it is time to give up.
  using Pause = std::function<void(const absl::Status&, std::chrono::milliseconds)>;

  BatchSender(std::vector<std::filesystem::path> sockets, ClientOptions options,
              const std::atomic<bool>& give_up, Pause pause);

  // The batch must fit a RequestBudget. Tries until one of the outcomes is certain.
  Outcome Send(std::span<const Client::Increment> batch);

 private:
  // A batch that may have run.
  struct Doubt {
    wire::OnceId id;
    wire::OnceMemory memory;
  };

  // A failure means: try again.
  absl::StatusOr<Outcome> Try(const wire::Request& add, std::optional<Doubt>& doubt);
  absl::StatusOr<wire::Reply> ExchangeDurably(const wire::Request& write);

  const std::vector<std::filesystem::path> sockets_;
  ClientOptions options_;
  const std::atomic<bool>& give_up_;
  const Pause pause_;
  std::shared_ptr<wire::Channel> channel_;  // Null until a daemon has answered.
  wire::OnceWriter writer_;
  absl::Status last_failure_;
};

}  // namespace hitd::buffered
