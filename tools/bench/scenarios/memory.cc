// Resident bytes per counter: the whole process's, once it has loaded them all, compacted and
// come to rest.

#include <fmt/core.h>

#include <cmath>
#include <thread>

#include "storage/status_macros.h"
#include "tools/bench/scenarios/scenario.h"
#include "tools/bench/scenarios/steps.h"

namespace hitd::bench {
namespace {

// Allocators give memory back gradually, and Valkey keeps two tables until a rehash is over.
constexpr std::chrono::seconds kSteadyInterval(3);
constexpr double kSteadyChange = 0.002;
constexpr int kMaxIntervals = 40;

absl::StatusOr<double> SteadyResidentBytes(const Server& server) {
  HITD_ASSIGN_OR_RETURN(double before, server.ResidentBytes());
  for (int i = 0; i < kMaxIntervals; ++i) {
    std::this_thread::sleep_for(kSteadyInterval);
    HITD_ASSIGN_OR_RETURN(const double now, server.ResidentBytes());
    if (std::abs(now - before) <= kSteadyChange * now) return now;
    before = now;
  }
  return absl::DeadlineExceededError("its resident memory never came to rest");
}

absl::Status CheckAllResident(const Server& server, uint32_t count) {
  if (!server.is_hitd()) return absl::OkStatus();
  HITD_ASSIGN_OR_RETURN(const double resident, server.InfoNumber("keys_in_memory"));
  if (resident >= count) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("only {} of {} counters are in memory; lower --keys or raise hitd's --memory",
                  resident, count));
}

absl::StatusOr<Sample> MeasureMemory(const Server& server, const KeySpace& keys) {
  HITD_ASSIGN_OR_RETURN(const double empty_bytes, server.ResidentBytes());
  HITD_ASSIGN_OR_RETURN(const Ledger ledger, Preload(server, keys));
  HITD_RETURN_IF_ERROR(server.Settle());
  HITD_ASSIGN_OR_RETURN(const double bytes, SteadyResidentBytes(server));
  HITD_ASSIGN_OR_RETURN(const Reading peak, PeakMemory(server));
  HITD_RETURN_IF_ERROR(CheckAllResident(server, keys.count));
  HITD_RETURN_IF_ERROR(ledger.Check(server.socket_path()));
  return Sample{{{"bytes_per_counter", "bytes/counter", 1}, bytes / keys.count},
                Mebibytes("rss_mib", "RSS MiB", bytes),
                Mebibytes("empty_rss_mib", "empty RSS MiB", empty_bytes),
                peak};
}

}  // namespace

absl::StatusOr<Scenario> MemoryScenario(const ScenarioOptions& options) {
  const auto measure = [=](Server& server) { return MeasureMemory(server, options.base.keys); };
  return Scenario{.rows = {{"all resident", measure}}, .peers = {Product::kValkey}};
}

}  // namespace hitd::bench
