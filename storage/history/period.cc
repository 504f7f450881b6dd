#include "storage/history/period.h"

#include <algorithm>

namespace hitd {
namespace {

Unit Next(Unit unit) { return static_cast<Unit>(unit + 1); }

Minute WidenStart(Minute from, const PerUnit<Minute>& known_from, BucketCalendar& calendar) {
  for (const Unit unit : kUnits) {
    if (from >= known_from[unit]) return calendar.At(unit, from).from;
  }
  return known_from[kDays];
}

// A span can end within a day only if that day's hours are known as far back as it needs them, and
// likewise within an hour.
Minute WidenEnd(const Span& span, const PerUnit<Minute>& known_from, BucketCalendar& calendar) {
  for (const Unit unit : {kHours, kMinutes}) {
    const Span around = calendar.At(Next(unit), span.to - 1);
    if (std::max(span.from, around.from) < known_from[unit]) return around.to;
  }
  return span.to;
}

}  // namespace

PerUnit<Minute> KnownFrom(const Catalog& catalog, const HistorySettings& settings,
                          BucketCalendar& calendar, Minute now) {
  PerUnit<Minute> known_from{};
  Minute coarser = kFirstMinute;
  for (const Unit unit : {kDays, kHours, kMinutes}) {
    const Minute oldest = calendar.At(unit, now - settings.keep[unit].count()).from;
    coarser = known_from[unit] = std::max({oldest, catalog.dropped_until[unit], coarser});
  }
  return known_from;
}

std::optional<Tiling> Tiling::Of(const Span& asked, const PerUnit<Minute>& known_from,
                                 BucketCalendar& calendar) {
  if (asked.from == asked.to) return Tiling{asked};
  Span rest{WidenStart(asked.from, known_from, calendar), asked.to};
  if (rest.to <= rest.from) return std::nullopt;
  rest.to = WidenEnd(rest, known_from, calendar);

  Tiling tiling{rest};
  for (const Unit unit : {kMinutes, kHours}) {
    const Span inner{calendar.At(Next(unit), rest.from - 1).to,
                     calendar.At(Next(unit), rest.to).from};
    if (inner.from >= inner.to) {
      tiling.parts[unit][0] = rest;
      return tiling;
    }
    tiling.parts[unit] = {Span{rest.from, inner.from}, Span{inner.to, rest.to}};
    rest = inner;
  }
  tiling.parts[kDays][0] = rest;
  return tiling;
}

bool Tiling::Needs(const Run& run) const {
  if (run.tier >= Run::kFresh) return run.tier == Run::kFresh && run.Overlaps(whole);
  return std::ranges::any_of(parts[run.tier], [&](const Span& part) { return run.Overlaps(part); });
}

}  // namespace hitd
