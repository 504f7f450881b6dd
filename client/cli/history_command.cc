#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/daemon_clock.h"
#include "client/cli/views/history_view.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

using Points = std::vector<HistoryPoint>;

bool StartsUnknown(const Points& points) { return !points.empty() && !points.front().count; }

// Where the range's own buckets are past retention, takes the finest larger ones that are kept.
absl::StatusOr<Points> ReadFinestKept(Client& client, const std::string& key, HistoryRange& asked) {
  absl::StatusOr<Points> points = client.History(key, asked.by, asked.range);
  for (const Resolution larger : {Resolution::kHour, Resolution::kDay}) {
    if (!points.ok() || !StartsUnknown(*points) || larger <= asked.by) continue;
    absl::StatusOr<Points> coarser = client.History(key, larger, asked.range);
    if (coarser.ok() && StartsUnknown(*coarser)) continue;
    asked.by = larger;
    return coarser;
  }
  return points;
}

// The start of the next bucket. Only the daemon knows the edges that an earlier zone left.
absl::StatusOr<int64_t> EndOfBucket(Client& client, const std::string& key, Resolution by,
                                    int64_t start, const LocalClock& clock) {
  const int64_t beyond = BucketEnd(BucketEnd(BucketEnd(start, by, clock), by, clock), by, clock);
  const absl::StatusOr<Points> points = client.History(key, by, {start, beyond});
  if (!points.ok()) return points.status();
  return points->size() > 1 ? (*points)[1].start : beyond;
}

absl::StatusOr<std::string> WhyNoHits(Client& client, const std::string& key) {
  const auto contents = client.Read({&key, 1});
  if (!contents.ok()) return contents.status();
  const KeyContent& content = contents->front();
  if (content.type == KeyContent::Type::kNothing) {
    return "No such counter exists now, and one that expired leaves no history. See `hit list`.";
  }
  if (content.type == KeyContent::Type::kBytes) return "This key holds a value, not a counter.";
  if (content.type == KeyContent::Type::kLimit) return "This key holds a limit, not a counter.";
  if (content.total == 0) return "";
  return fmt::format(
      "Its total of {} is from another time (try --since 30d), or was set or imported, which "
      "leaves no history.",
      FormatCount(content.total));
}

absl::StatusOr<std::string> Remark(Client& client, const std::string& key, const Points& points) {
  const absl::StatusOr<RecordingState> recording = client.Recording(key);
  if (!recording.ok()) return recording.status();
  if (*recording == RecordingState::kHasExpiry) {
    return "This counter has an expiry, so its hits are not recorded. To record them, start hitd "
           "with --history PREFIX.";
  }
  if (*recording == RecordingState::kExcluded) {
    return "This counter's hits are not recorded: hitd's --no-history names it.";
  }
  const bool is_blank = std::ranges::all_of(
      points, [](const HistoryPoint& point) { return point.count == KnownCount(0); });
  return is_blank ? WhyNoHits(client, key) : "";
}

}  // namespace

ExitStatus RunHistory(const Invocation& invocation, const std::string& key,
                      const RangeWords& words) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<LocalClock> clock = DaemonClock(*client);
  if (!clock.ok()) return invocation.Fail(clock.status());
  absl::StatusOr<HistoryRange> asked = ResolveHistory(words, *clock);
  if (!asked.ok()) return invocation.Fail(asked.status());
  absl::StatusOr<Points> points = words.by ? client->History(key, asked->by, asked->range)
                                           : ReadFinestKept(*client, key, *asked);
  if (!points.ok()) return invocation.Fail(points.status());
  const absl::StatusOr<std::string> remark = Remark(*client, key, *points);
  if (!remark.ok()) return invocation.Fail(remark.status());

  HistoryView view = {.key = key, .by = asked->by, .clock = *clock, .remark = *remark};
  if (words.until && !points->empty()) {
    const auto end = EndOfBucket(*client, key, view.by, points->back().start, *clock);
    if (!end.ok()) return invocation.Fail(end.status());
    view.end = *end;
  }
  view.series.push_back({.buckets = *std::move(points)});
  return PrintView(Render(view, invocation.output()));
}

}  // namespace hitd
