#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "client/library/reply.h"

struct redisReader;

namespace hitd::wire {

using Timeout = std::optional<std::chrono::milliseconds>;

// `timeout` from now, or never.
std::chrono::steady_clock::time_point DeadlineAfter(Timeout timeout);

// Where the outcome of one request ends up.
struct Ticket {
  std::optional<absl::StatusOr<Reply>> outcome;
};

// Requests and replies over one Unix socket, with the status codes that hitd/client.h lists.
// hiredis only parses: its own I/O raises SIGPIPE and fails on a full backlog.
class Connection {
 public:
  using Tickets = std::vector<std::shared_ptr<Ticket>>;

  // Once any thread sets `give_up`, every wait soon ends as if it had timed out. It may be null.
  Connection(std::filesystem::path socket, Timeout connect_timeout,
             const std::atomic<bool>* give_up);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { Close(); }

  // A failure's message is the socket and the cause.
  absl::Status Open();

  // Requests that still await replies end as kUnknown.
  void Close();

  // False also if the daemon has hung up, and in a process forked since Open.
  bool IsOpen() const;

  // Sends `count` requests in a row, and waits for no reply. Their tickets tell of any failure.
  Tickets Post(std::string_view requests, size_t count, Timeout timeout);

  // Waits for that reply, and keeps the earlier ones in their tickets. An error reply comes back
  // as a status. Once for each ticket.
  absl::StatusOr<Reply> Collect(Ticket& ticket, Timeout timeout);

  absl::StatusOr<Reply> Exchange(std::string_view request, Timeout timeout) {
    return Collect(*Post(request, 1, timeout).front(), timeout);
  }

  // Rises with each Open. What the daemon keeps for a connection lasts only while this is the same.
  uint64_t generation() const { return generation_; }

  const std::filesystem::path& socket() const { return socket_; }

 private:
  using Deadline = std::chrono::steady_clock::time_point;
  struct FreeReader {
    void operator()(redisReader* reader) const;
  };

  int ConnectBlocking(Deadline deadline) const;
  absl::Status Send(std::string_view requests, Deadline deadline);
  void SettleFailedSend(const absl::Status& failure, const Tickets& unsent);
  absl::Status SettleOldest(Deadline deadline);
  absl::Status ReadSome();
  short Await(short events, Deadline deadline) const;
  int NextWaitMs(Deadline deadline) const;
  bool IsOver(Deadline deadline) const;
  absl::Status NoReply(const std::string& cause) const;
  void CloseWith(const absl::Status& outcome);

  const std::filesystem::path socket_;
  const Timeout connect_timeout_;
  const std::atomic<bool>* const give_up_;
  int fd_ = -1;
  pid_t opener_ = 0;
  uint64_t generation_ = 0;
  std::unique_ptr<redisReader, FreeReader> reader_;
  std::deque<std::shared_ptr<Ticket>> awaited_;  // Oldest first.
};

}  // namespace hitd::wire
