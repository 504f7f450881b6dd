#include "tests/simulation/expiry_witness.h"

#include <algorithm>
#include <chrono>

#include "tests/simulation/violation.h"

namespace hitd::simulation {

void ExpiryWitness::NoteDeletions() {
  const uint64_t reported = store_.stats().expired_keys;
  if (reported == deleted_count_) return;
  Model& model = world_.model;
  const Keyspace& keyspace = store_.keyspace();
  for (KeyId id = 0; id < model.key_count(); ++id) {
    const Entry* entry = keyspace.table().Find(model.key(id));
    if (entry == nullptr || entry->kind != Kind::kAbsent || !model.Peek(id).exists()) continue;
    Require(model.Peek(id).IsExpiredAt(LatestTrustedMs()), "a key is deleted before its time");
    world_.journal.Step("expired", model.key(id).name);
    world_.journal.Count(model.key(id).space == kWriterSpace ? "expired writers deleted"
                                                             : "expired keys deleted");
    model.Write(id, {});
    model.EndCommand(keyspace.ChangedAt(*entry));
    ++deleted_count_;
  }
  Require(reported == deleted_count_, "the count of expired keys is wrong");
}

// A process trusts the clock that it starts with, and one that is ahead of that only after an hour.
int64_t ExpiryWitness::LatestTrustedMs() const {
  const Timeline& timeline = world_.timeline;
  if (timeline.Now() - timeline.jumped_at() >= std::chrono::hours(1)) return timeline.UnixMs();
  const Duration leap = std::max(timeline.wall_error() - error_at_start_, Duration());
  return timeline.UnixMs() - std::chrono::floor<std::chrono::milliseconds>(leap).count();
}

}  // namespace hitd::simulation
