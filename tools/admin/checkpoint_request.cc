#include "tools/admin/checkpoint_request.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

namespace hitd::admin {

absl::StatusOr<Checkpoint> RequestCheckpoint(const DataFolder& store, Client& daemon) {
  const absl::StatusOr<std::string> name = daemon.MakeCheckpoint();
  if (!name.ok()) {
    absl::string_view reply = name.status().message();
    return absl::ConsumePrefix(&reply, "DAMAGED ") ? absl::DataLossError(reply) : name.status();
  }
  absl::StatusOr<Checkpoint> checkpoint = Checkpoint::Hold(store, *name);
  // A daemon that stops takes with it a checkpoint that nobody holds yet.
  if (!checkpoint.ok()) return absl::UnavailableError(checkpoint.status().message());
  return checkpoint;
}

std::string NamingStoreFiles(const std::string& message, const Checkpoint& checkpoint,
                             const DataFolder& store) {
  return absl::StrReplaceAll(
      message, {{checkpoint.folder().totals_dir().string(), store.totals_dir().string()}});
}

}  // namespace hitd::admin
