// What a store's note and the fleet's records together say about the next shipment.

#pragma once

#include <cstdint>

#include "tools/fleet/ship/host_note.h"
#include "tools/fleet/tables/shipments.h"

namespace hitd::fleet {

// Whether the fleet holds a shipment that this store does not descend from. A fleet that has merely
// gone back to an earlier state does not.
bool HasForked(const HostNote& note, const OriginRecords& records);

// The shipment that changes alone can build on, or null if everything must be sent. `next` has its
// prefix and zone.
const Shipment* ChooseBase(const HostNote& note, const OriginRecords& records, const Shards& shards,
                           const Shipment& next);

// Adds a stamp above all that either side knows, forgets those that no longer matter, and returns
// the new one.
Stamp AddStamp(HostNote& note, const OriginRecords& records, const Shards& shards, int64_t now,
               uint64_t random);

}  // namespace hitd::fleet
