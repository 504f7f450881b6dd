#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hitd/client_options.h"
#include "hitd/history.h"
#include "hitd/import.h"
#include "hitd/operations.h"
#include "hitd/rows.h"
#include "hitd/server_info.h"
#include "hitd/transaction.h"

namespace hitd::wire {
class Channel;
struct OnceId;
}  // namespace hitd::wire

// The inline namespace keeps these names apart from the daemon's, in a program that links both.
namespace hitd {
inline namespace api {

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
// Without ClientOptions::retry_for, no request is ever sent twice. A call that finds the connection
// lost, or inherited through fork, first connects to the same socket again. Nothing here raises
// SIGPIPE.
//
// Calls that take a span of keys take any number. More than a RequestBudget holds go in several
// requests, each atomic by itself, so a failed Delete may have removed the earlier keys.
class Client {
 public:
  struct Increment {
    std::string_view key;
    int64_t delta = 1;
  };

  using KeyValue = std::pair<std::string, std::string>;
  using Ttl = std::optional<std::chrono::milliseconds>;

  // Takes the first socket that somebody listens on. A failure names each one tried.
  static absl::StatusOr<Client> Connect(const ClientOptions& options = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // A client on the same connection for one write, which runs only if no process has run one with
  // this id while the daemon remembers. Otherwise it gets the first one's reply, and with a lower
  // sequence an error. For example: client.Once("order:8841").Add("revenue", 250).
  [[nodiscard]] Client Once(std::string_view id, int64_t sequence = 1);

  // --- Counters and limits ---

  // Each returns the new total.
  absl::StatusOr<int64_t> Add(std::string_view key, int64_t delta = 1);
  absl::StatusOr<double> AddFloat(std::string_view key, double delta);

  // Adds all of `delta` or none of it.
  absl::StatusOr<AddReply> AddWithin(std::string_view key, int64_t delta,
                                     const AddOptions& options);
  absl::StatusOr<FloatAddReply> AddFloatWithin(std::string_view key, double delta,
                                               const FloatAddOptions& options);

  // Applies all or none, and so is always one request: size it with a RequestBudget.
  absl::Status AddMany(std::span<const Increment> increments);

  // 0 for a counter never hit. Bytes or a limit are an error.
  absl::StatusOr<int64_t> Get(std::string_view key);
  absl::StatusOr<std::vector<int64_t>> Get(std::span<const std::string> keys);

  // Counts one action against all the limits, or against none.
  absl::StatusOr<AttemptReply> Attempt(const ActionLimit& limit,
                                       const AttemptOptions& options = {});
  absl::StatusOr<AttemptReply> Attempt(std::span<const ActionLimit> limits,
                                       const AttemptOptions& options = {});

  // --- Values ---

  // Returns false if the condition says no.
  absl::StatusOr<bool> Set(std::string_view key, std::string_view value,
                           const SetOptions& options = {});

  // As Set, but returns what the key held, whatever the condition says.
  absl::StatusOr<std::optional<std::string>> Swap(std::string_view key, std::string_view value,
                                                  const SetOptions& options = {});

  // Each is one request. The second stores nothing, and returns false, if any key exists.
  absl::Status SetMany(std::span<const KeyValue> values);
  absl::StatusOr<bool> SetManyIfAbsent(std::span<const KeyValue> values);

  // The value as text, a counter's too.
  absl::StatusOr<std::optional<std::string>> GetValue(std::string_view key);
  absl::StatusOr<std::optional<std::string>> GetAndDelete(std::string_view key);

  // Without an `expiry`, removes the key's.
  absl::StatusOr<std::optional<std::string>> GetAndExpire(std::string_view key,
                                                          const std::optional<Expiry>& expiry);

  // What each key holds, of whatever type.
  absl::StatusOr<std::vector<KeyContent>> Read(std::span<const std::string> keys);

  // Each returns the value's length.
  absl::StatusOr<int64_t> Append(std::string_view key, std::string_view bytes);
  absl::StatusOr<int64_t> Length(std::string_view key);

  // --- Keys ---

  // Each returns how many of the keys existed.
  absl::StatusOr<int64_t> CountExisting(std::span<const std::string> keys);
  absl::StatusOr<int64_t> Delete(std::span<const std::string> keys);

  // Each returns whether it deleted the key.
  absl::StatusOr<bool> Delete(std::string_view key);
  absl::StatusOr<bool> DeleteIfEqual(std::string_view key, std::string_view value);
  absl::StatusOr<bool> DeleteUnlessEqual(std::string_view key, std::string_view value);

  // Returns false if there is no such key, or the condition says no.
  absl::StatusOr<bool> Expire(std::string_view key, const Expiry& expiry,
                              ExpireIf condition = ExpireIf::kAlways);

  // Returns whether it removed an expiry.
  absl::StatusOr<bool> Persist(std::string_view key);

  // How long each key has left, or until when. Nothing if it does not expire, or does not exist.
  absl::StatusOr<std::vector<Ttl>> ReadTtls(std::span<const std::string> keys);
  absl::StatusOr<std::optional<UnixTime>> ExpiryTime(std::string_view key);

  // One page of the keys that start with `prefix`, or match a glob. A cursor does not outlast the
  // daemon.
  absl::StatusOr<KeyPage> List(std::string_view prefix,
                               std::string_view cursor = KeyPage::kFirstCursor);
  absl::StatusOr<KeyPage> Match(std::string_view pattern,
                                std::string_view cursor = KeyPage::kFirstCursor);

  absl::StatusOr<int64_t> CountKeys();

  // Database 0 is erased only by a daemon with --allow-flush.
  absl::Status EraseDatabase();
  absl::Status EraseAllDatabases();

  // --- Transactions ---

  // Makes the next Commit run nothing if one of the keys changes, or the connection is lost, first.
  absl::Status Watch(std::span<const std::string> keys);
  absl::Status Unwatch();

  // Runs the calls as one atomic step and fills in their results, or returns false because of a
  // Watch. A call that fails does not undo the others. It is never retried.
  absl::StatusOr<bool> Commit(const Transaction& transaction);

  // --- History ---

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

  // --- Export, the feed of changes, import ---

  // A snapshot of the keys that start with `prefix`, but for limits.
  absl::StatusOr<ExportSnapshot> Export(std::string_view prefix, const ExportOptions& options = {});

  // The counters changed after the version `since`, or all of them for 0, or for -1 all as they
  // were when the daemon started. The first call switches the daemon's feed on. It compacts first,
  // which the timeout must allow for.
  absl::StatusOr<ChangeSnapshot> Changes(int64_t since, std::string_view prefix);
  absl::Status StopChanges();

  // Takes a name for as long as this connection lasts. Returns false if another one has it.
  absl::StatusOr<bool> Hold(std::string_view name);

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

  // Any number of notes, many at a time. Each is stored by itself.
  absl::StatusOr<std::vector<std::optional<std::string>>> ReadNotes(
      std::span<const std::string> names);
  absl::Status SetNotes(std::span<const KeyValue> notes);

  // --- The daemon ---

  absl::Status Ping();
  absl::StatusOr<UnixTime> Time();
  absl::StatusOr<ServerInfo> Info();

  // The settings whose names match a glob.
  absl::StatusOr<std::map<std::string, std::string>> Config(std::string_view pattern = "*");

  // Returns once every earlier write is on disk.
  absl::Status Sync();

  // Returns once the log is compacted. That may take minutes, so the timeout does not apply.
  absl::Status Compact();

  // Compacts likewise, and returns the name of a checkpoint that lasts as long as the connection.
  absl::StatusOr<std::string> MakeCheckpoint();

  // Any command, never retried. Not for those that change how the connection works: SELECT, HELLO,
  // MULTI or CLIENT REPLY. Call is for a reply that is a string or a status.
  absl::StatusOr<ReplyValue> Command(std::string_view command,
                                     const std::vector<std::string>& arguments = {});
  absl::StatusOr<std::string> Call(std::string_view command,
                                   const std::vector<std::string>& arguments = {});

  // The socket that answered.
  const std::filesystem::path& socket() const;

 private:
  explicit Client(std::shared_ptr<wire::Channel> channel);

  std::shared_ptr<wire::Channel> channel_;
  std::unique_ptr<const wire::OnceId> once_;  // Null but for a client that Once made.
};

}  // namespace api
}  // namespace hitd
