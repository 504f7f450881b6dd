#pragma once

#include <array>
#include <optional>

#include "storage/history/catalog.h"

namespace hitd {

// For each unit, the start of the first bucket that is still kept. Earlier ones are unknown.
PerUnit<Minute> KnownFrom(const Catalog& catalog, const HistorySettings& settings,
                          BucketCalendar& calendar, Minute now);

// A span as whole buckets: days in the middle, and hours and then minutes at either end.
struct Tiling {
  // Widens the span to the edges of known buckets, and leaves out what lies before them all. None
  // if that is all of it.
  static std::optional<Tiling> Of(const Span& asked, const PerUnit<Minute>& known_from,
                                  BucketCalendar& calendar);

  bool Needs(const Run& run) const;
  bool Holds(uint8_t tier, Minute start) const {
    if (tier == Run::kFresh) return whole.Holds(start);
    return parts[tier][0].Holds(start) || parts[tier][1].Holds(start);
  }

  Span whole;
  PerUnit<std::array<Span, 2>> parts{};
};

}  // namespace hitd
