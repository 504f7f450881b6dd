#pragma once

// History is stored in runs. A run lists counters in the order of their names, each with its
// buckets, and a counter's history is the sum over all runs. A fold adds one run and reads none.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/history/bucket_calendar.h"

namespace hitd {

// No run of a unit spans two epochs. An epoch is what a query can skip and retention can drop.
inline constexpr PerUnit<Minute> kEpochMinutes = {60, 24 * 60, 16 * 24 * 60};
inline Minute EpochOf(Unit unit, Minute minute) {
  const Minute length = kEpochMinutes[unit];
  return minute - (minute % length + length) % length;
}

struct Run {
  // These numbers are stored. The first three are the Units.
  enum Tier : uint8_t {
    kFresh = kUnits.size(),  // Minutes that are in no hour or day yet.
    kFeed,                   // The keys that one fold changed, with the minutes that changed.
  };

  bool operator==(const Run&) const = default;
  bool Overlaps(const Span& span) const {
    return span.from < span.to && first < span.to && span.from <= last;
  }

  uint64_t id = 0;
  uint8_t tier = kFresh;
  Minute base = 0;  // What its series count from. For a Unit, the start of its epoch.
  Minute first = kLastMinute;
  Minute last = kFirstMinute;  // The start of its last bucket.
  uint64_t size_bytes = 0;
  uint64_t version = 0;  // kFeed: the last that it covers.
};

// All that a fold has to be told about history. Only hitd changes it.
struct HistoryRules {
  bool operator==(const HistoryRules&) const = default;

  HistorySettings settings;
  std::vector<Era> eras;
};

// The runs that count. The rows of any other are leftovers.
struct Catalog {
  bool operator==(const Catalog&) const = default;

  void Encode(ByteBuffer& out) const;
  static Catalog Decode(Decoder& in);

  // The rules for a start with these settings.
  HistoryRules RulesFor(const HistorySettings& settings, const std::string& zone, Minute now) const;
  uint64_t history_bytes() const;
  // It rises with each frame, and with each change of zone.
  uint64_t VersionAt(uint64_t sequence) const { return sequence + zone_changes; }

  HistoryRules rules;
  std::vector<Run> runs;  // By id.
  uint64_t next_run_id = 1;

  int64_t trusted_ms = 0;  // What hitd last took the time for. Retention goes by it.
  Minute open_minute = 0;  // The first that an expiry in the unfolded log can still take back.
  PerUnit<Minute> dropped_until{};
  // Some erasures up to this frame are already done, so a reader has to go at least as far.
  uint64_t erased_sequence = 0;
  uint64_t zone_changes = 0;
  // The feed has every change after this version. None while it is off.
  std::optional<uint64_t> feed_since;
};

}  // namespace hitd
