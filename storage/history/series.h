#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "storage/encoding/byte_buffer.h"
#include "storage/encoding/coding.h"
#include "storage/history/settings.h"

namespace hitd {

// Since the Unix epoch. Every bucket starts on one.
using Minute = int64_t;
inline constexpr int64_t kSecondsPerMinute = 60;
inline constexpr int64_t kMsPerMinute = 60'000;
// Before and after any that a clock will show.
inline constexpr Minute kFirstMinute = -(Minute{1} << 30);
inline constexpr Minute kLastMinute = (Minute{1} << 31) - 1;

Minute MinuteAt(int64_t unix_ms);

// A counter that is reset can gain more than a total holds, and so can several together.
using Count = __int128_t;

// From its start up to its end.
struct Span {
  bool operator==(const Span&) const = default;
  bool Holds(Minute minute) const { return from <= minute && minute < to; }

  Minute from = 0;
  Minute to = 0;
};

struct Bucket {
  bool operator==(const Bucket&) const = default;

  Minute start = 0;
  Count count = 0;
};
using Series = std::vector<Bucket>;

// Sorts the buckets and adds up those with the same start. Zeros stay.
void Combine(Series& series);
void DropZeros(Series& series);

// Each start is stored as its distance from the one before, and the first from `base`.
void PutSeries(ByteBuffer& out, std::span<const Bucket> series, Minute base);

// Returns false if the bytes are malformed.
template <typename Visit>
bool VisitSeries(std::string_view bytes, Minute base, Visit visit) {
  Decoder in(bytes);
  while (!in.done()) {
    if (__builtin_add_overflow(base, in.Signed(), &base)) return false;
    const Count count = in.WideSigned();
    if (!in.ok() || base < kFirstMinute || base > kLastMinute) return false;
    visit(Bucket{base, count});
  }
  return true;
}

inline bool AppendSeries(std::string_view bytes, Minute base, Series& series) {
  return VisitSeries(bytes, base, [&](const Bucket& bucket) { series.push_back(bucket); });
}

// All of a counter's history, as a log record carries it.
void PutHistory(ByteBuffer& out, const PerUnit<Series>& history);
bool GetHistory(std::string_view bytes, PerUnit<Series>& history);

}  // namespace hitd
