#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <absl/cleanup/cleanup.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "daemon/flags.h"
#include "daemon/loop/thread_executor.h"
#include "daemon/monitoring/metrics_endpoint.h"
#include "daemon/net/sockets.h"
#include "daemon/process.h"
#include "daemon/server.h"
#include "daemon/systemd.h"
#include "storage/status_macros.h"
#include "storage/store.h"

namespace hitd::daemon {
namespace {

constexpr int kExitError = 2;

absl::Status Serve(Settings settings) {
  PrepareProcess();
  HITD_ASSIGN_OR_RETURN(settings.max_connections, FitConnections(settings.max_connections));
  HITD_ASSIGN_OR_RETURN(auto inherited, InheritSockets());
  PreferInherited(inherited, settings);
  ReportStarting("Waiting for the data folder");
  HITD_ASSIGN_OR_RETURN(DataLock lock, LockDataFolder(settings.data_dir, settings.socket));
  HITD_ASSIGN_OR_RETURN(Sockets sockets, Sockets::Claim(std::move(inherited), settings));
  std::optional<MetricsEndpoint> metrics;
  if (settings.metrics.address) {
    HITD_ASSIGN_OR_RETURN(metrics, OpenMetricsEndpoint(*settings.metrics.address));
    spdlog::info("metrics are at http://{}/metrics", metrics->address);
  }

  ReportStarting("Reading the log");
  const Clock clock;
  Loop loop;
  ThreadExecutor executor(loop.get());
  HITD_ASSIGN_OR_RETURN(const auto store,
                        Store::Open(DataFolder(RealFileSystem(), settings.data_dir),
                                    settings.store_options(), executor, clock));
  const absl::Cleanup stop_jobs_first = [&] { executor.Stop(); };

  Server server(loop.get(), settings, clock, *store, [&] {
    ReportStopping();
    // At worst the next daemon is refused, when it could have waited.
    lock.Announce("hitd", "").IgnoreError();
  });
  if (metrics) server.ServeMetrics(*metrics);
  // Not before now: a client that writes and leaves would lose its hits if the start failed.
  HITD_ASSIGN_OR_RETURN(auto listening, sockets.Listen());
  for (ListeningSocket& socket : listening) server.Serve(std::move(socket));
  ReportReady();
  spdlog::info("hitd {} is listening on {} (data in {}, sync {})", HITD_VERSION,
               settings.socket.string(), settings.data_dir.string(),
               FormatSync(settings.sync_interval));
  if (const absl::Status failure = server.Run(); !failure.ok()) {
    return absl::InternalError(std::string(failure.message()) +
                               "; exiting, because what reached the disk is unknown. Check the "
                               "disk, and start hitd again to recover");
  }
  spdlog::info("stopped");
  return absl::OkStatus();
}

}  // namespace
}  // namespace hitd::daemon

int main(int argc, char** argv) try {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("hitd"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  const auto settings = hitd::daemon::ReadSettings(argc, argv);
  if (const auto* exit = std::get_if<hitd::daemon::ExitStatus>(&settings)) return exit->code;
  const absl::Status status = hitd::daemon::Serve(std::get<hitd::daemon::Settings>(settings));
  if (status.ok()) return 0;
  spdlog::error("{}", std::string(status.message()));
  return hitd::daemon::kExitError;
} catch (const std::exception& error) {
  spdlog::error("{}", error.what());
  return hitd::daemon::kExitError;
}
