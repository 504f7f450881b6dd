#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/library/connection.h"
#include "client/library/request.h"
#include "hitd/client.h"

namespace hitd::wire {

// The way to one daemon: a connection that is opened again when lost, in the right database.
class Channel {
 public:
  // Takes the first socket that somebody listens on.
  static absl::StatusOr<std::shared_ptr<Channel>> Connect(const ClientOptions& options);

  Channel(std::filesystem::path socket, const ClientOptions& options);

  // For a request that may run twice.
  absl::StatusOr<Reply> Ask(const Request& request);

  // For a write.
  absl::StatusOr<Reply> Change(const Request& request);

  // Sends it at most once.
  absl::StatusOr<Reply> Exchange(const Request& request, Timeout timeout);

  // The same in two steps.
  std::shared_ptr<Ticket> Post(const Request& request);
  absl::StatusOr<Reply> Collect(Ticket& ticket) { return connection_.Collect(ticket, timeout_); }

  // Asks `command KEY` for each key, many at a time.
  absl::StatusOr<std::vector<Reply>> AskOfEach(std::string_view command,
                                               std::span<const std::string> keys);

  // The daemon keeps one export for a connection. These number them.
  uint64_t BeginExport() { return ++exports_; }
  uint64_t current_export() const { return exports_; }

  Connection& connection() { return connection_; }
  Timeout timeout() const { return timeout_; }

 private:
  absl::Status MakeReady();

  Connection connection_;
  const Timeout timeout_;
  const int database_;
  uint64_t selected_generation_ = 0;
  uint64_t exports_ = 0;
};

// Parts that each fit a RequestBudget.
absl::StatusOr<std::vector<std::span<const std::string>>> SplitIntoRequests(
    std::span<const std::string> keys);

Request RequestFor(std::string_view command, std::span<const std::string> arguments);

}  // namespace hitd::wire
