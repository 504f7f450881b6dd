#include "storage/history/adoption.h"

#include <algorithm>

namespace hitd {
namespace {

constexpr PerUnit<Minute> kLongest = {1, 60, Minute{25} * 60};
// Clocks differ a little between hosts.
constexpr Minute kMaxMinutesAhead = Minute{24} * 60;

// Takes each of `finer` out of the bucket of `coarser` that it fell into.
void Subtract(Series& coarser, Minute longest, const Series& finer) {
  for (const Bucket& bucket : finer) {
    const auto after = std::ranges::upper_bound(coarser, bucket.start, {}, &Bucket::start);
    if (after != coarser.begin() && bucket.start < (after - 1)->start + longest) {
      (after - 1)->count -= bucket.count;
    }
  }
}

}  // namespace

bool Adopt(PerUnit<Series>& history, BucketCalendar& calendar, const HistorySettings& settings,
           Minute now) {
  for (Series& series : history) {
    Combine(series);
    if (!series.empty() && series.back().start > now + kMaxMinutesAhead) return false;
  }
  const auto has_our_edges = [&](Unit unit) {
    return std::ranges::all_of(history[unit], [&](const Bucket& bucket) {
      return calendar.At(unit, bucket.start).from == bucket.start;
    });
  };
  if (!has_our_edges(kHours) || !has_our_edges(kDays)) {
    Subtract(history[kDays], kLongest[kDays], history[kHours]);
    Subtract(history[kHours], kLongest[kHours], history[kMinutes]);
    for (const Unit unit : {kHours, kDays}) {
      for (Bucket& rest : history[unit]) {
        rest.start = calendar.At(unit, rest.start + kLongest[unit] / 2).from;
      }
      calendar.AddTo(history[unit], unit, history[unit - 1]);
      Combine(history[unit]);
    }
  }
  for (const Unit unit : kUnits) {
    const Minute oldest = calendar.At(unit, now - settings.keep[unit].count()).from;
    std::erase_if(history[unit],
                  [&](const Bucket& bucket) { return bucket.start < oldest || bucket.count == 0; });
  }
  return true;
}

}  // namespace hitd
