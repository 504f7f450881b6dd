#pragma once

// How a repaired store takes the place of a damaged one, so that any step may be interrupted:
//
//   repair-draft/new/    is written beside the store, which is untouched. The next try drops it.
//   unfinished-repair/   is its name once it is whole. Now hitd refuses to start, and the next try
//                        goes on: the old log and totals move in, and the new ones out.
//   damaged-<time>/      is its name in the end.
//
// The caller holds the store's DataLock.

#include <cstdint>

#include "storage/files/data_folder.h"

namespace hitd {

struct RepairDraft {
  static constexpr char kReportName[] = "report.txt";

  static absl::StatusOr<RepairDraft> Begin(const DataFolder& store);
  static absl::Status Discard(const DataFolder& store);

  // Once the new store is on disk and the report is written.
  static absl::Status Commit(const DataFolder& store);
  static bool IsCommitted(const DataFolder& store);
  // Returns the folder that keeps the damaged store and the report.
  static absl::StatusOr<Path> Install(const DataFolder& store, int64_t now_ms);

  DataFolder new_store;
  Path report;
};

}  // namespace hitd
