#include "storage/history/run_writer.h"

#include <algorithm>

#include "storage/status_macros.h"

namespace hitd {

void RunWriter::Add(std::string_view name, std::span<const Bucket> series) {
  // RocksDB's costs are by the row, and a lookup decodes half a block.
  constexpr size_t kBlockBytes = 4096;
  if (!series.empty()) {
    run_.first = std::min(run_.first, series.front().start);
    run_.last = std::max(run_.last, series.back().start);
  }
  series_.Truncate(0);
  PutSeries(series_, series, run_.base);
  block_.Add(name, series_.view());
  if (block_.bytes().size() >= kBlockBytes) EndBlock();
}

void RunWriter::EndBlock() {
  if (block_.bytes().empty()) return;
  if (run_.id == 0) run_.id = catalog_.next_run_id++;
  batch_.Put(RowOfBlock(run_.id, block_.last_name()), block_.bytes());
  run_.size_bytes += block_.bytes().size();
  block_.Restart();
}

void RunWriter::Finish() {
  EndBlock();
  if (run_.id == 0) return;
  catalog_.runs.insert(std::ranges::upper_bound(catalog_.runs, run_.id, {}, &Run::id), run_);
}

void UnitWriters::Add(std::string_view name, Unit unit, std::span<const Bucket> series) {
  while (!series.empty()) {
    const Minute base = EpochOf(unit, series.front().start);
    const size_t count =
        std::ranges::lower_bound(series, base + kEpochMinutes[unit], {}, &Bucket::start) -
        series.begin();
    const Run run{.tier = static_cast<uint8_t>(unit), .base = base};
    writers_.try_emplace({unit, base}, catalog_, batch_, run)
        .first->second.Add(name, series.first(count));
    series = series.subspan(count);
  }
}

void UnitWriters::Finish() {
  for (auto& [place, writer] : writers_) writer.Finish();
}

// One by one, because a deleted range slows every read of the file that holds it.
absl::Status DeleteRows(const TotalsReader& reader, std::string_view first_row,
                        std::string_view end_row, TotalsBatch& batch) {
  RowCursor rows = reader.Rows(end_row);
  for (rows.Seek(first_row); rows.valid(); rows.Next()) batch.Delete(rows.row());
  return rows.status();
}

absl::Status DropRuns(const TotalsReader& reader, std::span<const Run> runs, Catalog& catalog,
                      TotalsBatch& batch) {
  for (const Run& run : runs) {
    HITD_RETURN_IF_ERROR(DeleteRows(reader, RowOfBlock(run.id, ""), RowAfterRun(run.id), batch));
    catalog.runs.erase(std::ranges::lower_bound(catalog.runs, run.id, {}, &Run::id));
  }
  return absl::OkStatus();
}

}  // namespace hitd
