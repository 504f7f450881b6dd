#include "tools/fleet/ship/lineage.h"

#include <algorithm>

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;

// Attempts that the fleet has not shown may still arrive, but not after so many later ones.
constexpr size_t kMaxStamps = 1000;

}  // namespace

bool HasForked(const HostNote& note, const OriginRecords& records) {
  const Shipment* head = records.Head();
  return head != nullptr && !note.Made(head->stamp) && head->stamp > note.seen;
}

const Shipment* ChooseBase(const HostNote& note, const OriginRecords& records, const Shards& shards,
                           const Shipment& next) {
  const Shipment* held = records.Held(shards);
  if (held == nullptr) return nullptr;
  const Shipment& head = *records.Head();
  const bool is_ours = note.Made(held->stamp) && note.Made(head.stamp);
  const bool is_alike = held->prefix == next.prefix && held->zone == next.zone;
  // The rows of an unfinished full shipment may belong to another prefix or another copy.
  const bool awaits_full = (head.stamp > held->stamp && head.is_full) ||
                           head.floor != held->floor ||
                           records.LatestStamp(Kind::kResend) > held->floor;
  return is_ours && is_alike && !awaits_full ? held : nullptr;
}

Stamp AddStamp(HostNote& note, const OriginRecords& records, const Shards& shards, int64_t now,
               uint64_t random) {
  Stamp latest = note.newest();
  for (const Shipment& each : records.all) {
    latest = std::max(latest, each.stamp);
    if (each.kind != Kind::kResend && note.Made(each.stamp)) {
      note.seen = std::max(note.seen, each.stamp);
    }
  }
  if (const Shipment* held = records.Held(shards)) {
    std::erase_if(note.stamps, [held](Stamp stamp) { return stamp < held->stamp; });
  }
  if (note.stamps.size() >= kMaxStamps) {
    note.stamps.erase(std::ranges::find_if(note.stamps, [&](Stamp stamp) {
      return std::ranges::count(records.all, stamp, &Shipment::stamp) == 0;
    }));
  }
  const uint64_t rising = std::max<uint64_t>((latest >> kStampRandomBits) + 1, now);
  return note.stamps.emplace_back(rising << kStampRandomBits | random >> (64 - kStampRandomBits));
}

}  // namespace hitd::fleet
