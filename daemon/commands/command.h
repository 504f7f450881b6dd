#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "daemon/commands/hold.h"
#include "daemon/resp/reply.h"
#include "daemon/resp/transaction.h"
#include "storage/executor.h"
#include "storage/files/checkpoint.h"
#include "storage/key.h"
#include "storage/live/keyspace.h"

namespace hitd {
class Export;
}

namespace hitd::daemon {

struct ServerState;

// The command's name comes first.
using Arguments = std::span<const std::string_view>;

// What commands know of their connection.
class Client {
 public:
  using Completion = std::function<void(const std::function<void(Reply&)>& write_reply)>;
  static constexpr uint64_t kSkipAll = UINT64_MAX;

  // The command will answer later, through the result. Nothing else of this client's runs
  // meanwhile.
  virtual Completion Suspend() = 0;
  // Raised once its replies reach nobody.
  virtual Cancellation Departure() = 0;

  uint64_t id = 0;
  Space database = 0;
  uint64_t replies_to_skip = 0;  // Counting the current command's.
  bool quitting = false;
  std::string name;
  std::string library_name;
  std::string library_version;
  std::optional<Checkpoint> checkpoint;
  std::shared_ptr<Export> running_export;
  Hold hold;
  Transaction transaction;

 protected:
  explicit Client(Watches& watches) : transaction(watches) {}
  ~Client() = default;
};

// One run of a command. Its keys are resident, and if it may write it has been admitted.
struct Call {
  Arguments arguments;
  std::span<const Key> keys;
  Keyspace& keyspace;
  Reply& reply;
  Client& client;
  ServerState& server;
};

// Where a command's keys stand among its arguments. A negative `last` counts from the end.
struct KeyPositions {
  int first = 0;
  int last = 0;
  int step = 0;
  // If set, a further key follows only where this word stands before it.
  std::string_view joining_word;
  int note = 0;  // If set, this argument names a note, which follows the keys.
};
inline constexpr KeyPositions kNoKeys;
inline constexpr KeyPositions kOneKey{1, 1, 1};
inline constexpr KeyPositions kAllKeys{1, -1, 1};
inline constexpr KeyPositions kKeyValuePairs{1, -1, 2};

// A row of the command table. Dispatch, loading, prefetching and COMMAND all follow from it.
struct Command {
  enum Flags : uint8_t {
    kNone = 0,
    kRead = 1 << 0,
    kWrite = 1 << 1,
    kSelects = 1 << 2,       // Its argument is the database of the commands after it.
    kWrapsCommand = 1 << 3,  // Its arguments are a writer, a sequence and another command.
    kSuspends = 1 << 4,      // It answers later, and so cannot be part of a transaction.
    kNeverQueued = 1 << 5,   // It runs at once, even inside MULTI.
    kRunsQueue = 1 << 6,     // It needs what the queued commands need.
    kWideRead = kRead | kSuspends,
  };
  // A long float, or an old value that HIT.ONCE is to remember.
  static constexpr size_t kMaxUnstatedBytes = size_t{16} << 10;

  bool Has(Flags flag) const { return (flags & flag) != 0; }

  std::string_view name;  // In lower case.
  int arity;              // The number of arguments; if negative, the least.
  uint8_t flags;
  KeyPositions keys;
  void (*run)(Call&);
  std::string_view summary;
  // While writes are refused, this may still answer. It returns whether it has.
  bool (*run_without_writing)(Call&) = nullptr;
  // Whether it may log up to kMaxUnstatedBytes that are not among its arguments.
  bool (*logs_more)(Arguments arguments, bool under_once) = nullptr;
};

// Each file of commands has one table.
std::span<const Command> BoundedCommands();
std::span<const Command> ConnectionCommands();
std::span<const Command> CounterCommands();
std::span<const Command> DatabaseCommands();
std::span<const Command> DiscoveryCommands();
std::span<const Command> ExpiryCommands();
std::span<const Command> ExportCommands();
std::span<const Command> HistoryCommands();
std::span<const Command> ImportCommands();
std::span<const Command> InfoCommands();
std::span<const Command> KeyCommands();
std::span<const Command> LimitCommands();
std::span<const Command> OnceCommands();
std::span<const Command> StorageCommands();
std::span<const Command> ToolCommands();
std::span<const Command> TransactionCommands();
std::span<const Command> ValueCommands();

}  // namespace hitd::daemon
