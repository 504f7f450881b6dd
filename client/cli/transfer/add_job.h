#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "client/cli/transfer/intake.h"
#include "client/cli/transfer/row.h"
#include "hitd/client.h"

namespace hitd {

// How far an --add has come, kept in the daemon so that no key is added twice.
//
// The daemon counts a job's rows in the same step as it applies them. A count cannot say where to
// resume in a source that has gained or lost keys since. So keys go in a fixed order, and before
// each batch a note says which key is the last applied at either count: without the batch, or with.
class AddJob {
 public:
  // Fails if another process is running it. With `again`, a finished job starts over.
  static absl::StatusOr<AddJob> Open(Client& client, const SourceIdentity& source, int database,
                                     bool again);

  // Sorts one of the spool's groups, and returns the part that is still to be added.
  std::span<Row> Remaining(std::span<Row> rows) const;

  // Call it before each batch is sent, once the one before is applied.
  absl::StatusOr<ImportOptions> Announce(size_t rows, const std::string& last_key);

  absl::Status Finish();

  std::optional<absl::Time> finished_at() const { return finished_at_; }

 private:
  AddJob(Client& client, std::string name) : client_(client), name_(std::move(name)) {}

  absl::Status Load(bool again);

  Client& client_;
  std::string name_;
  int64_t position_ = 0;
  std::optional<std::string> last_key_;
  std::optional<std::string> resumes_after_;
  std::optional<absl::Time> finished_at_;
};

}  // namespace hitd
