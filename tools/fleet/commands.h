// The subcommands. Their flags and help are in main.cc.

#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/invocation.h"
#include "client/cli/views/range.h"
#include "tools/fleet/clickhouse/endpoint.h"
#include "tools/fleet/ship/ship_options.h"
#include "tools/fleet/tables/units.h"

namespace hitd::fleet {

struct Context {
  const Invocation& invocation;
  std::vector<Endpoint> servers;  // `init` and `prune` visit each. The rest use the first.
};

// A failure is printed by the caller.
using Outcome = absl::StatusOr<ExitStatus>;

using Duration = std::chrono::milliseconds;

struct InitOptions {
  std::string cluster;
  PerUnit<std::optional<Duration>> keep;
};

struct QueryOptions {
  std::vector<std::string> keys;  // For get.
  std::string subject;            // A prefix, or history's key.
  int64_t rows = 10;
  RangeWords range;
  std::optional<std::string> zone;
  bool by_host = false;
  std::optional<Duration> silent_after;
};

Outcome RunInit(const Context& context, const InitOptions& options);
Outcome RunPrune(const Context& context, Duration grace);
Outcome RunShip(const Context& context, ShipOptions options);
Outcome RunStatus(const Context& context, std::optional<Duration> silent_after);
Outcome RunRetire(const Context& context, const std::string& host);
Outcome RunGet(const Context& context, const QueryOptions& options);
Outcome RunSum(const Context& context, const QueryOptions& options);
Outcome RunTop(const Context& context, const QueryOptions& options);
Outcome RunHistory(const Context& context, const QueryOptions& options);

}  // namespace hitd::fleet
