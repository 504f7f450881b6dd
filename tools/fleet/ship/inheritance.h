// What a clone leaves out of its shipments. Each inherited counter has a note in the clone's own
// store, so that memory stays bounded and a fleet that loses data can still be healed.

#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "hitd/client.h"
#include "tools/fleet/ship/host_note.h"

namespace hitd::fleet {

// One counter's.
struct Inherited {
  // From a row of a full feed.
  static Inherited From(const ChangedCounter& counter);

  bool empty() const { return !total && last_buckets.empty(); }
  bool operator==(const Inherited&) const = default;

  Stamp listed = 0;  // The last full shipment that met the counter.
  std::optional<int64_t> total;
  int64_t expires_at_ms = 0;
  // The latest of each unit, which both copies may count in. Earlier ones are wholly inherited.
  std::vector<BucketCount> last_buckets;
};

// A counter as it is shipped.
struct OwnCounter {
  std::optional<WideCount> total;
  std::vector<BucketCount> history;
};

// Also drops from `inherited` whatever the counter has lost for good.
OwnCounter Subtract(const ChangedCounter& counter, bool is_full_feed, int64_t now_ms,
                    Inherited& inherited);

// Notes every row of `source`, a full feed, as inherited by `origin`. Returns how many.
absl::StatusOr<int64_t> RecordInheritance(Client& daemon, uint64_t origin, ChangeSnapshot& source);

// One for each row of `page`.
absl::StatusOr<std::vector<OwnCounter>> LeaveOutInherited(Client& daemon, const HostNote& note,
                                                          const Shipment& shipment,
                                                          const std::vector<ChangedCounter>& page);

}  // namespace hitd::fleet
