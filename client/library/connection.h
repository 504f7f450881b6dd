#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <hiredis.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace hitd {

// Requests and replies over one Unix socket, with the status codes that client.h lists. Internal
// to the library. hiredis only parses: its own I/O raises SIGPIPE and fails on a full backlog.
class Connection {
 public:
  struct FreeReply {
    void operator()(redisReply* reply) const { freeReplyObject(reply); }
  };
  using Reply = std::unique_ptr<redisReply, FreeReply>;
  using Timeout = std::optional<std::chrono::milliseconds>;

  Connection(std::filesystem::path socket, Timeout connect_timeout, int database);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { Close(); }

  // A failure's message is the socket and the cause.
  absl::Status Open();

  // Opens the socket again first if it was lost. An error reply comes back as a status.
  absl::StatusOr<Reply> Exchange(std::string_view request, Timeout timeout);

  // The same for `count` requests in a row. Any error reply fails them all.
  absl::StatusOr<std::vector<Reply>> ExchangeMany(std::string_view requests, size_t count,
                                                  Timeout timeout);

  const std::filesystem::path& socket() const { return socket_; }

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  absl::Status MakeReady();
  absl::StatusOr<std::vector<Reply>> Converse(std::string_view requests, size_t count,
                                              Deadline deadline);
  bool IsIdleAndAlive() const;
  absl::Status Send(std::string_view request, Deadline deadline);
  absl::StatusOr<Reply> Receive(Deadline deadline);
  bool Await(short event, Deadline deadline) const;
  void Close();

  const std::filesystem::path socket_;
  const Timeout connect_timeout_;
  const int database_;
  bool in_database_ = false;
  int fd_ = -1;
  std::unique_ptr<redisReader, decltype(&redisReaderFree)> reader_{nullptr, &redisReaderFree};
};

}  // namespace hitd
