#include <unistd.h>

#include <optional>

#include "storage/maintenance/row_scan.h"
#include "storage/status_macros.h"
#include "tools/access/data_access.h"
#include "tools/access/data_owner.h"
#include "tools/admin/commands.h"
#include "tools/admin/console.h"
#include "tools/admin/log_printers.h"

namespace hitd::admin {
namespace {

// Frames cannot be checked without the store's identity. Only if no segment has it is the database
// asked, and if that fails too, each segment shows as damaged.
absl::StatusOr<StoreId> Identify(const DataFolder& store) {
  HITD_ASSIGN_OR_RETURN(std::optional<StoreId> store_id, FindStoreId(store));
  if (store_id) return *store_id;
  const auto ask_totals = [&] {
    Totals totals(store, kToolCacheBytes);
    if (totals.OpenForReading().ok() && totals.state()) store_id = totals.state()->store_id;
    return absl::OkStatus();
  };
  HITD_RETURN_IF_ERROR(
      WithData(store.root(), kProgram, ask_totals, [](Client&) { return absl::OkStatus(); }));
  return store_id.value_or(StoreId());
}

}  // namespace

absl::Status DumpLog(const Path& data_dir, bool as_json) {
  HITD_ASSIGN_OR_RETURN(const Path root, EnterDataFolder(data_dir));
  const DataFolder store(RealFileSystem(), root);
  HITD_RETURN_IF_ERROR(store.CheckFinished());
  HITD_ASSIGN_OR_RETURN(const StoreId store_id, Identify(store));
  const auto printer = as_json ? MakeJsonPrinter(store) : MakeTextPrinter(store);
  // Anything but a file may end on the terminal, where a bar would cut into the lines.
  Console console;
  const bool goes_to_file = lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0 && isatty(STDOUT_FILENO) == 0;
  const Progress progress =
      goes_to_file ? console.progress() : [](std::string_view, uint64_t, uint64_t) {};
  return WalkLog(store, store_id, std::nullopt, *printer, progress);
}

}  // namespace hitd::admin
