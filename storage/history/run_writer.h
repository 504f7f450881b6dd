#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "storage/history/block.h"
#include "storage/history/catalog.h"
#include "storage/totals/totals.h"

namespace hitd {

// Writes one new run into a batch. Names come in their order.
class RunWriter {
 public:
  RunWriter(Catalog& catalog, TotalsBatch& batch, const Run& run)
      : catalog_(catalog), batch_(batch), run_(run) {}

  // `series` is in order.
  void Add(std::string_view name, std::span<const Bucket> series);
  // Enters the run in the catalog, unless it is empty.
  void Finish();

 private:
  void EndBlock();

  Catalog& catalog_;
  TotalsBatch& batch_;
  Run run_;
  BlockBuilder block_;
  ByteBuffer series_;
};

// Writes minutes, hours and days: a run for each epoch of each unit.
class UnitWriters {
 public:
  UnitWriters(Catalog& catalog, TotalsBatch& batch) : catalog_(catalog), batch_(batch) {}

  void Add(std::string_view name, Unit unit, std::span<const Bucket> series);
  void Finish();

 private:
  Catalog& catalog_;
  TotalsBatch& batch_;
  std::map<std::pair<Unit, Minute>, RunWriter> writers_;
};

// Deletes the rows from `first_row` up to `end_row`.
absl::Status DeleteRows(const TotalsReader& reader, std::string_view first_row,
                        std::string_view end_row, TotalsBatch& batch);
// Deletes the runs' rows, and takes the runs out of the catalog.
absl::Status DropRuns(const TotalsReader& reader, std::span<const Run> runs, Catalog& catalog,
                      TotalsBatch& batch);

}  // namespace hitd
