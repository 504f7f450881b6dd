#pragma once

#include <absl/status/statusor.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "client/library/connection.h"
#include "client/library/once.h"
#include "client/library/request.h"
#include "hitd/client_options.h"

namespace hitd::wire {

// The way to one daemon: a connection that is opened again when lost, in the right database, and
// the rules for trying again.
class Channel {
 public:
  // Takes the first of `sockets` that somebody listens on. `give_up` is as for Connection.
  static absl::StatusOr<std::shared_ptr<Channel>> Connect(
      std::span<const std::filesystem::path> sockets, const ClientOptions& options,
      const std::atomic<bool>* give_up = nullptr);

  Channel(std::filesystem::path socket, const ClientOptions& options,
          const std::atomic<bool>* give_up);

  // For requests that may run twice. The second sends many at a time.
  absl::StatusOr<Reply> Ask(const Request& request);
  absl::StatusOr<std::vector<Reply>> AskMany(std::span<const Request> requests);

  // For a write. `id` is the caller's own, or null.
  absl::StatusOr<Reply> Change(const Request& request, const OnceId* id);

  // The rest send at most once.
  absl::StatusOr<Reply> Exchange(const Request& request, Timeout timeout);
  absl::StatusOr<std::vector<Reply>> ExchangeMany(std::span<const Request> requests);
  std::shared_ptr<Ticket> Post(const Request& request);
  absl::StatusOr<Reply> Collect(Ticket& ticket) { return connection_.Collect(ticket, timeout_); }

  // Each leaves the connection open and in its database. A failure leaves nothing in doubt. The
  // second also tells how long this daemon will remember a HIT.ONCE that goes straight to it.
  absl::Status MakeReady();
  absl::StatusOr<OnceMemory> MakeReadyForOnce();

  // The daemon keeps one export for a connection. These number them.
  uint64_t BeginExport() { return ++exports_; }
  uint64_t current_export() const { return exports_; }

  // The generation of the connection that holds the watches, if there are any.
  std::optional<uint64_t>& watched_generation() { return watched_generation_; }

  Connection& connection() { return connection_; }
  Timeout timeout() const { return timeout_; }

 private:
  Connection connection_;
  const Timeout timeout_;
  const int database_;
  const std::chrono::milliseconds retry_for_;
  uint64_t selected_generation_ = 0;
  uint64_t once_ttl_generation_ = 0;
  std::chrono::nanoseconds once_ttl_{0};
  OnceWriter writer_;
  uint64_t exports_ = 0;
  std::optional<uint64_t> watched_generation_;
};

}  // namespace hitd::wire
