// Writing a store in bulk. Imports record no increments in history.

#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "hitd/rows.h"

namespace hitd::wire {
class Channel;
struct Ticket;
}  // namespace hitd::wire

namespace hitd {
inline namespace api {

enum class ImportMode {
  kNew,      // A key that holds another value is a conflict.
  kReplace,  // Overwrites.
  kAdd,      // Adds to totals. Bytes and overflows are conflicts, and history is an error.
};

struct ImportOptions {
  ImportMode mode = ImportMode::kNew;
  // With a job, the daemon keeps how many of its rows are applied in the note of that name, and
  // applies a batch only if `position` is that number. So a batch may be sent again, and none
  // follows a failed one.
  std::string job;
  int64_t position = 0;
};

struct ImportReply {
  // Why none of a batch was applied.
  struct Conflict {
    size_t row = 0;     // In the batch, from 0.
    std::string cause;  // Empty under kNew, which has only one.
  };

  int64_t position = 0;  // Afterwards. Without a job, the given position plus the rows applied.
  std::optional<Conflict> conflict;
};

// Rows for one atomic request, kept as they are sent.
class ImportBatch {
 public:
  // Each copies the row and returns true, or returns false if the batch is full. An empty batch
  // takes any row, and the daemon judges its size. A value that is a plain integer is a counter.
  [[nodiscard]] bool Add(std::string_view key, std::string_view value);
  [[nodiscard]] bool Add(std::string_view key, int64_t total);
  [[nodiscard]] bool Add(const KeyRow& row);

  size_t size() const { return rows_; }
  bool empty() const { return rows_ == 0; }

  // Keeps the memory.
  void Clear();

 private:
  friend class Client;

  struct Details {
    bool has_value = true;
    int64_t expires_at_ms = 0;
    uint32_t flags = 0;
    std::string history;
  };

  bool Add(std::string_view key, std::string_view value, const Details& details);
  bool HasRoom(size_t arguments_per_row, size_t more_bytes) const;
  void AppendDetailed(std::string_view key, std::string_view value, const Details& details);
  void SwitchToDetailed();

  std::string arguments_;
  size_t rows_ = 0;
  bool detailed_ = false;  // Six arguments a row, for HIT.RESTORE, in place of HIT.IMPORT's two.
};

// A batch on its way. It shares its Client's connection, and so its thread.
class PendingImport {
 public:
  // Call it once. After kUnknown, Client::ImportPosition tells whether a job's batch was applied.
  absl::StatusOr<ImportReply> Wait();

 private:
  friend class Client;

  PendingImport(std::shared_ptr<wire::Channel> channel, std::shared_ptr<wire::Ticket> ticket,
                int64_t position)
      : channel_(std::move(channel)), ticket_(std::move(ticket)), position_(position) {}

  std::shared_ptr<wire::Channel> channel_;
  std::shared_ptr<wire::Ticket> ticket_;
  int64_t position_;
};

}  // namespace api
}  // namespace hitd
