// The fleet's hosts as a reader finds them.

#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/fleet/tables/shipments.h"

namespace hitd::fleet {

struct Host {
  enum class State {
    kCurrent,
    kStarting,  // Its first shipment is not confirmed yet.
    kSilent,
    kDamaged,  // A shard lacks its rows.
    kRetired,
  };

  bool needs_attention() const { return state != State::kCurrent && state != State::kRetired; }

  std::string name;  // Unique: namesakes get a part of their origin added.
  State state = State::kCurrent;
  int64_t lag_s = 0;
  Stamp head = 0;
  Shipment shipment;  // What the shards hold, or else the latest.
};

std::string_view StateName(Host::State state);

struct Roster {
  // Null for an origin that first shipped after this was read.
  const Host* Find(uint64_t origin) const;

  // SQL for the stamp below which a row no longer counts.
  std::string Floor() const;

  Fleet fleet;
  std::vector<Host> hosts;  // By name.
};

// Without `silent_after`, each host is judged by its own interval.
absl::StatusOr<Roster> ReadRoster(ClickHouse& server,
                                  std::optional<std::chrono::milliseconds> silent_after = {});

}  // namespace hitd::fleet
