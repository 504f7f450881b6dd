#pragma once

#include <cstdint>

#include "daemon/net/connections.h"
#include "daemon/settings.h"
#include "storage/clock.h"
#include "storage/store.h"

namespace hitd::daemon {

// What the commands of every connection share.
struct ServerState {
  const Settings& settings;
  const Clock& clock;
  Store& store;
  const ConnectionStats& connections;

  ClientLimits limits = ClientLimits::For(settings.memory_bytes);
  Instant started = clock.Now();
  uint64_t command_count = 0;
  uint64_t refused_write_count = 0;
  uint64_t unanswered_error_count = 0;  // Errors for clients that do not listen.
};

}  // namespace hitd::daemon
