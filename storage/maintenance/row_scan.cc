#include "storage/maintenance/row_scan.h"

#include "storage/status_macros.h"

namespace hitd {

absl::Status OpenCheckpoint(const DataFolder& checkpoint, Totals& totals) {
  HITD_RETURN_IF_ERROR(totals.OpenForReading());
  if (totals.state()) return absl::OkStatus();
  return absl::DataLossError(checkpoint.totals_dir().string() + " is damaged: it has no state");
}

absl::Status ScanRows(const Totals& totals, std::string_view stage, const Progress& progress,
                      Totals::Visit visit) {
  constexpr uint64_t kReportEveryBytes = uint64_t{64} << 10;
  const uint64_t total_bytes = totals.disk_bytes();
  uint64_t done_bytes = 0;
  uint64_t reported_bytes = 0;
  return totals.Scan("", [&](std::string_view row, const Value& value) {
    done_bytes += row.size() + value.bytes.size();
    if (done_bytes - reported_bytes >= kReportEveryBytes) {
      progress(stage, reported_bytes = done_bytes, total_bytes);
    }
    return visit(row, value);
  });
}

absl::StatusOr<Censuses> CountRows(const Totals& totals, const Progress& progress) {
  Censuses censuses;
  HITD_RETURN_IF_ERROR(ScanRows(totals, "Counting the keys", progress,
                                [&](std::string_view row, const Value& value) {
                                  censuses[static_cast<Space>(row[0])].Count(value, 1);
                                  return true;
                                }));
  return censuses;
}

uint64_t KeyCount(const Censuses& censuses) {
  uint64_t count = 0;
  for (Space database = 0; database < kDatabaseCount; ++database) count += censuses[database].keys;
  return count;
}

}  // namespace hitd
