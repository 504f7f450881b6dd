#include "storage/history/series.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace hitd {

Minute MinuteAt(int64_t unix_ms) {
  const auto minutes = std::chrono::floor<std::chrono::minutes>(std::chrono::milliseconds(unix_ms));
  return std::clamp<Minute>(minutes.count(), kFirstMinute + 1, kLastMinute - 1);
}

void Combine(Series& series) {
  if (series.size() < 2) return;
  if (!std::ranges::is_sorted(series, {}, &Bucket::start)) {
    std::ranges::sort(series, {}, &Bucket::start);
  }
  auto last = series.begin();
  for (const Bucket& bucket : std::span(series).subspan(1)) {
    if (bucket.start == last->start) {
      last->count += bucket.count;
    } else {
      *++last = bucket;
    }
  }
  series.erase(last + 1, series.end());
}

void DropZeros(Series& series) {
  std::erase_if(series, [](const Bucket& bucket) { return bucket.count == 0; });
}

void PutSeries(ByteBuffer& out, std::span<const Bucket> series, Minute base) {
  char* end = out.Room(series.size() * 3 * kMaxVarintBytes);
  for (const Bucket& bucket : series) {
    end = PutSigned(end, bucket.start - std::exchange(base, bucket.start));
    end = PutWideSigned(end, bucket.count);
  }
  out.EndAt(end);
}

void PutHistory(ByteBuffer& out, const PerUnit<Series>& history) {
  ByteBuffer bytes;
  for (const Series& series : history) {
    bytes.Truncate(0);
    PutSeries(bytes, series, 0);
    out.EndAt(PutString(out.Room(kMaxVarintBytes + bytes.size()), bytes.view()));
  }
}

bool GetHistory(std::string_view bytes, PerUnit<Series>& history) {
  Decoder in(bytes);
  for (Series& series : history) {
    series.clear();
    if (!AppendSeries(in.String(), 0, series)) return false;
  }
  return in.ok() && in.done();
}

}  // namespace hitd
