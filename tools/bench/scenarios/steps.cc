#include "tools/bench/scenarios/steps.h"

#include "storage/status_macros.h"
#include "tools/bench/load.h"

namespace hitd::bench {

absl::StatusOr<double> Compactions(const Server& server) {
  return server.is_hitd() ? server.InfoNumber("compactions") : 0;
}

absl::StatusOr<Ledger> Preload(const Server& server, const KeySpace& keys) {
  const Workload workload = {
      .keys = keys, .distribution = Distribution::kEachOnce, .connections = 50, .pipeline = 256};
  Ledger ledger(keys, 1);  // Made first, so that a kill can follow the last reply at once.
  HITD_RETURN_IF_ERROR(RunLoad(server.socket_path(), workload).status());
  return ledger;
}

absl::StatusOr<Measured> MeasureAt(const std::string& socket_path, const Server& server,
                                   const Workload& workload) {
  HITD_ASSIGN_OR_RETURN(const double before, Compactions(server));
  HITD_ASSIGN_OR_RETURN(LoadResult result, RunLoad(socket_path, workload));
  HITD_ASSIGN_OR_RETURN(const double after, Compactions(server));
  Sample sample = SampleOf(result);
  if (server.is_hitd()) sample.push_back({{"compactions", "compactions"}, after - before});
  return Measured{std::move(result), std::move(sample)};
}

absl::StatusOr<Sample> MeasureLoad(const Server& server, const Workload& workload, Ledger& ledger) {
  HITD_ASSIGN_OR_RETURN(const Measured measured, MeasureAt(server.socket_path(), server, workload));
  ledger.Add(workload, measured.result);
  return measured.sample;
}

Reading Mebibytes(std::string_view key, std::string_view heading, double bytes) {
  return {{key, heading, 1}, bytes / (1 << 20)};
}

absl::StatusOr<Reading> PeakMemory(const Server& server) {
  HITD_ASSIGN_OR_RETURN(const double bytes, server.PeakResidentBytes());
  return Mebibytes("peak_rss_mib", "peak RSS MiB", bytes);
}

}  // namespace hitd::bench
