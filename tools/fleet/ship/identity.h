// Which origin a store ships as: the first time, after a restore, and as a clone.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "hitd/client.h"
#include "tools/fleet/clickhouse/clickhouse.h"
#include "tools/fleet/ship/host_note.h"
#include "tools/fleet/ship/ship_options.h"

namespace hitd::fleet {

struct Identity {
  HostNote note;
  OriginRecords records;
  std::string socket;  // As hitd itself names it.
};

// Fails with kAborted if only the operator can say what this store is. May write to stderr.
absl::StatusOr<Identity> SettleIdentity(Client& daemon, ClickHouse& server, const Fleet& fleet,
                                        const ShipOptions& options);

uint64_t RandomBits();

// With a timeout that allows for a long compaction.
absl::StatusOr<Client> ConnectForFeed(const std::string& socket);

}  // namespace hitd::fleet
