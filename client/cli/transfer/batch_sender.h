#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/transfer/add_job.h"
#include "client/cli/transfer/row.h"
#include "hitd/client.h"

namespace hitd {

// Applies rows in atomic batches, and fills each while the daemon works on the one before.
class BatchSender {
 public:
  // `job` is for kAdd, and otherwise null.
  BatchSender(Client& client, ImportMode mode, AddJob* job)
      : client_(client), mode_(mode), job_(job) {}

  absl::Status Send(std::span<const Row> rows);

  // Returns once all are applied.
  absl::Status Finish();

  int64_t applied() const { return applied_; }

 private:
  // What names a batch's rows in a message.
  struct Names {
    std::string keys;
    std::vector<std::pair<size_t, uint64_t>> key_starts_and_lines;
  };

  absl::StatusOr<bool> Add(const Row& row);
  absl::Status Flush();
  absl::Status AwaitSent();

  Client& client_;
  const ImportMode mode_;
  AddJob* const job_;
  ImportBatch batch_;
  Names names_;
  std::optional<PendingImport> sent_;
  Names sent_names_;
  int64_t position_after_sent_ = 0;
  int64_t applied_ = 0;
};

}  // namespace hitd
