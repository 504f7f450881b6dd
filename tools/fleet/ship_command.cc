#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <thread>

#include "client/terminal/quantities.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/ship/shipper.h"

namespace hitd::fleet {
namespace {

std::string SystemHostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size());
  return name.data();
}

std::string Describe(const ShipReport& report) {
  return fmt::format("{}: {} and {}", report.is_full ? "shipped everything" : "shipped changes",
                     FormatCount(report.counters, "counter"),
                     FormatCount(report.buckets, "bucket"));
}

std::string AsJson(const ShipReport& report) {
  return JsonLine(
      {{"full", report.is_full}, {"counters", report.counters}, {"buckets", report.buckets}});
}

ExitStatus Stop(const Invocation& invocation, const absl::Status& status) {
  const ExitStatus failed = invocation.Fail(status);
  return absl::IsAborted(status) ? ExitStatus::kRefused : failed;
}

// Silent in a pipe, so that cron has nothing to mail.
ExitStatus ShipOnce(const Invocation& invocation, ClickHouse& server, ShipOptions& options) {
  const absl::StatusOr<ShipReport> report = Ship(server, options);
  if (!report.ok()) return Stop(invocation, report.status());
  if (invocation.json) return PrintResult(AsJson(*report));
  return PrintResult(invocation.format() == Format::kTerminal ? Describe(*report) + "\n" : "");
}

// Logs what is news: the first shipment, a full one, a new kind of failure, and its end. A signal
// may end it anywhere.
ExitStatus ShipForever(const Invocation& invocation, ClickHouse& server, ShipOptions& options) {
  absl::Status last = absl::CancelledError();
  std::chrono::steady_clock::time_point next_reminder;
  for (;;) {
    const auto began = std::chrono::steady_clock::now();
    const absl::StatusOr<ShipReport> report = Ship(server, options);
    if (absl::IsAborted(report.status())) return Stop(invocation, report.status());
    if (report.ok()) {
      if (invocation.json) PrintResult(AsJson(*report));
      if (!last.ok() || report->is_full) PrintError(Describe(*report));
    } else if (report.status().code() != last.code() || began >= next_reminder) {
      invocation.Fail(report.status());
      next_reminder = began + std::chrono::minutes(5);
    }
    last = report.status();
    std::this_thread::sleep_until(began + *options.every);
  }
}

}  // namespace

Outcome RunShip(const Context& context, ShipOptions options) {
  const Invocation& invocation = context.invocation;
  if (options.inherited && options.claim != Claim::kCloned) {
    return invocation.FailUsage("--inherited goes with --cloned");
  }
  // In a unit file, these would overrule every later refusal as well.
  if (options.every && (options.claim == Claim::kRestored || options.claim == Claim::kCloned)) {
    return invocation.FailUsage("--restored and --cloned are said once: leave out --every");
  }
  if (options.host.empty()) options.host = SystemHostName();
  ClickHouse server(context.servers.front());
  return options.every ? ShipForever(invocation, server, options)
                       : ShipOnce(invocation, server, options);
}

}  // namespace hitd::fleet
