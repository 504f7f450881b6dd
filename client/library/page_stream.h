#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <deque>
#include <memory>

#include "client/library/channel.h"

namespace hitd::wire {

// The replies to HIT.NEXT for the export that was just begun on a channel, asked for ahead of time.
class PageStream {
 public:
  explicit PageStream(std::shared_ptr<Channel> channel);

  absl::StatusOr<Reply> Next();

  // From now on there are no more pages: for good reason if `why` is OK.
  void End(absl::Status why) { end_ = std::move(why); }
  const std::optional<absl::Status>& end() const { return end_; }

 private:
  void AskAhead();

  const std::shared_ptr<Channel> channel_;
  const uint64_t generation_;
  const uint64_t export_;
  std::deque<std::shared_ptr<Ticket>> asked_;
  std::optional<absl::Status> end_;
};

}  // namespace hitd::wire
