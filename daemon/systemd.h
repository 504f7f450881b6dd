#pragma once

// Running under systemd. Elsewhere no socket is inherited, and nobody is told anything.

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "daemon/net/listener.h"

namespace hitd::daemon {

// Takes the sockets of socket activation. One that is named "memcached" is for that protocol.
absl::StatusOr<std::vector<ListeningSocket>> InheritSockets();

// What `systemctl status` shows.
void ReportStarting(const std::string& doing);
void ReportReady();
void ReportStopping();

}  // namespace hitd::daemon
