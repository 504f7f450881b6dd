// What a store remembers of its shipments. It is a note in hitd, so it travels with every backup
// and copy of the data, and tells which shipments that copy descends from.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "hitd/client.h"
#include "tools/fleet/tables/shipments.h"

namespace hitd::fleet {

struct HostNote {
  bool Made(Stamp stamp) const;
  Stamp newest() const { return stamps.empty() ? 0 : stamps.back(); }
  bool is_clone() const { return cloned_for != 0; }

  uint64_t origin = 0;
  uint64_t cloned_for = 0;  // The hash of the host's name, if this origin began as a clone.
  Stamp listed = 0;         // A clone's last full shipment that met all of its counters.
  Stamp seen = 0;           // The latest of `stamps` that the fleet has shown.
  int64_t stopped_run = 0;  // When hitd had started, at the first refusal since the last shipment.
  // Rising. Each is noted after its snapshot is taken and before the fleet hears of it.
  std::vector<Stamp> stamps;
};

// Nothing if this store has never shipped.
absl::StatusOr<std::optional<HostNote>> ReadHostNote(Client& daemon);

// Durable whatever hitd's --sync is, as are all notes before it. A power cut that took back a stamp
// which the fleet has would look like a restore.
absl::Status WriteHostNote(Client& daemon, const HostNote& note);

}  // namespace hitd::fleet
