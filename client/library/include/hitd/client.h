#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hitd/history.h"
#include "hitd/import.h"
#include "hitd/operations.h"
#include "hitd/rows.h"
#include "hitd/server_info.h"

namespace hitd::inline api {

struct ClientOptions {
  // Empty means $HITD_SOCKET, else the user's socket, else the system's.
  std::filesystem::path socket;
  // For connecting, and for each request. Nothing means no limit.
  std::optional<std::chrono::milliseconds> timeout = std::chrono::seconds(30);
  // Selected before the first request, and again on each new connection.
  int database = 0;
};

// A blocking connection to hitd, for one thread at a time.
//
// A failure's code says what became of the request. Only after kUnknown may it have been applied:
//
//   kUnknown             It was sent, and no usable reply came: connection lost, or timed out.
//   kFailedPrecondition  The daemon refused it. The message is the daemon's error reply.
//   kUnavailable         Nobody listens, or the daemon hung up before it had the whole request.
//   kDeadlineExceeded    Timed out before the daemon had the whole request.
//   kPermissionDenied    This user may not use the socket.
//   kInvalidArgument     A key or the socket's path is too long.
//
// No request is ever sent twice. A call that finds the connection lost first connects to the same
// socket again. Nothing here raises SIGPIPE.
class Client {
 public:
  struct Increment {
    std::string_view key;
    int64_t delta = 1;
  };

  using Ttl = std::optional<std::chrono::milliseconds>;

  // Takes the first socket that somebody listens on. A failure names each one tried.
  static absl::StatusOr<Client> Connect(const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // Returns the new total.
  absl::StatusOr<int64_t> Add(std::string_view key, int64_t delta = 1);

  // Adds all of `delta` or none of it.
  absl::StatusOr<AddReply> AddWithin(std::string_view key, int64_t delta,
                                     const AddOptions& options);

  // Returns false if the condition says no.
  absl::StatusOr<bool> Set(std::string_view key, std::string_view value,
                           const SetOptions& options = {});

  // Counts one action against all the limits, or against none.
  absl::StatusOr<AttemptReply> Attempt(std::span<const ActionLimit> limits,
                                       const AttemptOptions& options = {});

  // One page of the keys that start with `prefix`. A cursor does not outlast the daemon.
  absl::StatusOr<KeyPage> List(std::string_view prefix,
                               std::string_view cursor = KeyPage::kFirstCursor);

  // Applies all or none, and so is always one request: size it with a RequestBudget.
  absl::Status AddMany(std::span<const Increment> increments);

  // The next four take any number of keys. More than a RequestBudget holds go in several
  // requests, each atomic by itself, so a failed Delete may have removed the earlier keys.

  // Returns a total for each key, 0 for a counter never hit. Bytes or a limit are an error.
  absl::StatusOr<std::vector<int64_t>> Get(std::span<const std::string> keys);

  absl::StatusOr<std::vector<KeyContent>> Read(std::span<const std::string> keys);

  // How long each key has left. Nothing if it does not expire, or does not exist.
  absl::StatusOr<std::vector<Ttl>> ReadTtls(std::span<const std::string> keys);

  // Returns how many of the keys existed.
  absl::StatusOr<int64_t> Delete(std::span<const std::string> keys);

  // Every bucket that overlaps `span`, zeros included: at most 100,000.
  absl::StatusOr<std::vector<HistoryPoint>> History(std::string_view key, Resolution resolution,
                                                    TimeSpan span);

  // Of the counters that start with `prefix`: their totals, or their increments during `span`.
  absl::StatusOr<SumReply> Sum(std::string_view prefix, std::optional<TimeSpan> span = {});
  absl::StatusOr<TopReply> Top(std::string_view prefix, int64_t n,
                               std::optional<TimeSpan> span = {});

  // The `n` counters that rose most in the last `window`, of at most 10 s. Cheap enough to poll.
  absl::StatusOr<ActiveReply> Active(std::string_view prefix, int64_t n,
                                     std::chrono::milliseconds window);

  absl::StatusOr<RecordingState> Recording(std::string_view key);

  // As Delete, and erases the keys' history too.
  absl::StatusOr<int64_t> Forget(std::span<const std::string> keys);

  // The IANA name of the zone that hours and days follow, or "localtime" if it has none.
  absl::StatusOr<std::string> Zone();

  // A snapshot of the keys that start with `prefix`, but for limits.
  absl::StatusOr<ExportSnapshot> Export(std::string_view prefix, const ExportOptions& options = {});

  // The counters changed after the version `since`, or all of them for 0. The first call switches
  // the daemon's feed on. It compacts first, which the timeout must allow for.
  absl::StatusOr<ChangeSnapshot> Changes(int64_t since, std::string_view prefix);
  absl::Status StopChanges();

  // Applies all of a batch or none.
  absl::StatusOr<ImportReply> Import(const ImportBatch& batch, const ImportOptions& options);

  // The same, but returns once it is sent, so that the batch can be refilled. Several may be on
  // their way, and apply in order. Without a job, each applies even if an earlier one failed.
  PendingImport StartImport(const ImportBatch& batch, const ImportOptions& options);

  // How many of a job's rows are applied.
  absl::StatusOr<int64_t> ImportPosition(std::string_view job);

  // Notes are for tools: durable, outside the keyspace, and up to 64 KiB. Empty deletes one.
  absl::StatusOr<std::optional<std::string>> Note(std::string_view name);
  absl::Status SetNote(std::string_view name, std::string_view value);

  absl::StatusOr<ServerInfo> Info();

  // Returns once every earlier write is on disk.
  absl::Status Sync();

  // Returns once the log is compacted. That may take minutes, so the timeout does not apply.
  absl::Status Compact();

  // Compacts likewise, and returns the name of a checkpoint that lasts as long as the connection.
  absl::StatusOr<std::string> MakeCheckpoint();

  // Sends any command whose reply is a string or a status, and returns that text.
  absl::StatusOr<std::string> Call(std::string_view command,
                                   const std::vector<std::string>& arguments = {});

  // The socket that answered.
  const std::filesystem::path& socket() const;

 private:
  explicit Client(std::shared_ptr<wire::Channel> channel);

  std::shared_ptr<wire::Channel> channel_;
};

}  // namespace hitd::inline api
