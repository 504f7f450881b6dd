#pragma once

#include <cstdint>
#include <string>

#include "daemon/commands/scan_cursors.h"
#include "daemon/monitoring/unanswered_errors.h"
#include "daemon/net/connections.h"
#include "daemon/resp/request_batch.h"
#include "daemon/settings.h"
#include "storage/clock.h"
#include "storage/rules/calendar.h"
#include "storage/store.h"

namespace hitd::daemon {

// What the commands of every connection share.
struct ServerState {
  const Settings& settings;
  const Clock& clock;
  Store& store;

  ConnectionStats connections;
  ClientLimits limits = ClientLimits::For(settings.memory_bytes);
  RequestBatch batch{limits};
  RequestBatch queued_batch{limits};  // The transaction that is about to run.
  Calendars calendars;
  Hold::Names holds;
  ScanCursors cursors{clock.UnixMs()};
  Instant started = clock.Now();
  uint64_t command_count = 0;
  uint64_t refused_write_count = 0;
  uint64_t binary_client_count = 0;
  UnansweredErrors unanswered_errors{clock};
  std::string metrics_address;  // Empty for none.
};

}  // namespace hitd::daemon
