#include "storage/history/upkeep.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "storage/history/run_merge.h"
#include "storage/history/run_writer.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

using Runs = std::vector<Run>;

// More make queries slower, and fewer make each count be rewritten more often.
constexpr size_t kMaxRunsInGroup = 8;
constexpr size_t kMinRunsInMerge = 4;
constexpr size_t kFeedRuns = 256;
constexpr uint64_t kFeedBytes = uint64_t{256} << 20;
// How many minutes stay fresh after a roll-up, for an expiry to take back.
constexpr Minute kOpenMinutes = 2;

// The minute from which a run has to go, or a fresh one to be rolled up.
Minute EndOfLife(const Run& run, const HistorySettings& settings, BucketCalendar& calendar) {
  if (run.tier == Run::kFeed) return kLastMinute;
  if (run.tier == Run::kFresh)
    return run.first + settings.keep[kMinutes].count() + kOpenMinutes + 1;
  return calendar.At(static_cast<Unit>(run.tier), run.last).to + settings.keep[run.tier].count();
}

uint64_t SizeOf(std::span<const Run> runs) {
  uint64_t bytes = 0;
  for (const Run& run : runs) bytes += run.size_bytes;
  return bytes;
}

// The smallest runs, up to the last that is not much larger than those before it together. So a
// count is rewritten a logarithmic number of times.
Runs PickSimilar(Runs runs) {
  std::ranges::stable_sort(runs, {}, &Run::size_bytes);
  size_t count = runs.size();
  while (count >= kMinRunsInMerge &&
         runs[count - 1].size_bytes > SizeOf(std::span(runs).first(count - 1))) {
    --count;
  }
  runs.resize(count >= kMinRunsInMerge ? count : 0);
  return runs;
}

class Round {
 public:
  Round(Totals& totals, const TotalsReader& reader, BucketCalendar& calendar, int64_t now_ms,
        size_t batch_bytes, uint64_t free_bytes)
      : totals_(totals),
        reader_(reader),
        calendar_(calendar),
        state_(totals.state().value()),
        now_(MinuteAt(now_ms)),
        batch_bytes_(batch_bytes),
        free_bytes_(free_bytes) {
    catalog_.trusted_ms = now_ms;
  }

  absl::Status Do() {
    std::map<std::pair<uint8_t, Minute>, Runs> groups;
    Runs fresh;
    Runs feed;
    PerUnit<Runs> expired;
    bool must_roll_up = false;
    for (const Run& run : catalog_.runs) {
      const bool is_over = EndOfLife(run, catalog_.rules.settings, calendar_) <= now_;
      if (run.tier == Run::kFeed) {
        feed.push_back(run);
      } else if (run.tier == Run::kFresh) {
        fresh.push_back(run);
        must_roll_up |= is_over || fresh.size() >= kMaxRunsInGroup;
      } else {
        (is_over ? expired[run.tier] : groups[{run.tier, run.base}]).push_back(run);
      }
    }
    if (must_roll_up) HITD_RETURN_IF_ERROR(RollUp(fresh));
    // Each commit is one more file for RocksDB to merge, so these wait for company if they can.
    for (const auto& [place, runs] : groups) {
      if (!must_roll_up && runs.size() < kMaxRunsInGroup) continue;
      const bool is_closed =
          place.second + kEpochMinutes[place.first] + kEpochMinutes[kMinutes] / 4 <
          catalog_.open_minute;
      HITD_RETURN_IF_ERROR(Merge(is_closed ? runs : PickSimilar(runs)));
    }
    for (const Unit unit : kUnits) Expire(unit, expired[unit]);
    TrimFeed(feed);
    if (dropped_.empty()) return absl::OkStatus();
    HITD_RETURN_IF_ERROR(DropRuns(reader_, dropped_, catalog_, batch_));
    return totals_.Commit(batch_, state_);
  }

 private:
  void Expire(Unit unit, const Runs& runs) {
    if (runs.empty()) return;
    for (const Run& run : runs) {
      catalog_.dropped_until[unit] =
          std::max(catalog_.dropped_until[unit], calendar_.At(unit, run.last).to);
    }
    batch_.PurgeAfterwards(RowOfBlock(runs.back().id, ""), RowAfterRun(runs.front().id));
    Drop(runs);
  }

  // By a fifth at a time, so that few commits are needed.
  void TrimFeed(std::span<const Run> feed) {
    if (!catalog_.feed_since) return Drop(feed);
    if (feed.size() <= kFeedRuns / 4 * 5 && SizeOf(feed) <= kFeedBytes / 4 * 5) return;
    size_t count = 1;
    while (feed.size() - count > kFeedRuns || SizeOf(feed.subspan(count)) > kFeedBytes) {
      ++count;
    }
    catalog_.feed_since = std::max(*catalog_.feed_since, feed[count - 1].version);
    Drop(feed.first(count));
  }

  absl::Status RollUp(Runs fresh) {
    while (!fresh.empty() && !TakeRoom(SizeOf(fresh) * kUnits.size())) fresh.pop_back();
    const Minute oldest = now_ - catalog_.rules.settings.keep[kMinutes].count() - kOpenMinutes;
    const Span open{std::max(catalog_.open_minute, oldest), catalog_.open_minute + kOpenMinutes};
    RunWriter still_fresh(catalog_, batch_, {.base = open.from});
    UnitWriters units(catalog_, batch_);
    Series sums;
    HITD_RETURN_IF_ERROR(Consume(fresh, [&](std::string_view name, Series& minutes) {
      const auto first = std::ranges::lower_bound(minutes, open.from, {}, &Bucket::start);
      const auto end = std::ranges::lower_bound(first, minutes.end(), open.to, {}, &Bucket::start);
      if (first != end) still_fresh.Add(name, {first, end});
      minutes.erase(first, end);
      for (const Unit unit : kUnits) {
        sums.clear();
        calendar_.AddTo(sums, unit, minutes);
        DropZeros(sums);
        units.Add(name, unit, sums);
      }
    }));
    still_fresh.Finish();
    units.Finish();
    return absl::OkStatus();
  }

  absl::Status Merge(const Runs& runs) {
    if (runs.size() < 2 || !TakeRoom(SizeOf(runs))) return absl::OkStatus();
    RunWriter merged(catalog_, batch_, {.tier = runs[0].tier, .base = runs[0].base});
    HITD_RETURN_IF_ERROR(
        Consume(runs, [&](std::string_view name, const Series& sums) { merged.Add(name, sums); }));
    merged.Finish();
    return absl::OkStatus();
  }

  // Visits each counter's sums over the runs, which go with the round's last commit.
  absl::Status Consume(const Runs& runs, absl::FunctionRef<void(std::string_view, Series&)> visit) {
    RunMerge merge(reader_, runs, "");
    std::string name;
    Series series;
    while (!merge.done()) {
      name = merge.name();
      series.clear();
      merge.Take(name, [&](const Run&, const Bucket& bucket) { series.push_back(bucket); });
      Combine(series);
      DropZeros(series);
      if (!series.empty()) visit(name, series);
      if (batch_.size_bytes() >= batch_bytes_) {
        // With the old catalog, which does not know these rows.
        HITD_RETURN_IF_ERROR(totals_.Commit(batch_, TotalsState(totals_.state().value())));
      }
    }
    Drop(runs);
    return merge.status();
  }

  void Drop(std::span<const Run> runs) {
    dropped_.insert(dropped_.end(), runs.begin(), runs.end());
  }

  bool TakeRoom(uint64_t bytes) {
    // RocksDB writes it once more as it merges its files.
    if (bytes * 2 > free_bytes_) return false;
    free_bytes_ -= bytes * 2;
    return true;
  }

  Totals& totals_;
  const TotalsReader& reader_;
  BucketCalendar& calendar_;
  TotalsState state_;
  Catalog& catalog_ = state_.history;
  const Minute now_;
  const size_t batch_bytes_;
  uint64_t free_bytes_;
  TotalsBatch batch_;
  Runs dropped_;
};

}  // namespace

absl::Status DiscardDrafts(Totals& totals) {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals.Read());
  const TotalsState state = totals.state().value();
  TotalsBatch batch;
  HITD_RETURN_IF_ERROR(
      DeleteRows(reader, kBlockRowPrefix, RowAfterRun(state.history.next_run_id), batch));
  return batch.empty() ? absl::OkStatus() : totals.Commit(batch, state);
}

absl::Status Tend(Totals& totals, int64_t now_ms, size_t batch_bytes, uint64_t free_bytes) {
  const Catalog& catalog = totals.state()->history;
  if (catalog.rules.eras.empty()) return absl::OkStatus();  // hitd has yet to say the zone.
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(catalog.rules.eras));
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals.Read());
  return Round(totals, reader, calendar, now_ms, batch_bytes, free_bytes).Do();
}

absl::StatusOr<int64_t> NextTendingMs(const Catalog& catalog) {
  HITD_ASSIGN_OR_RETURN(BucketCalendar calendar, BucketCalendar::For(catalog.rules.eras));
  Minute next = kLastMinute;
  for (const Run& run : catalog.runs) {
    next = std::min(next, EndOfLife(run, catalog.rules.settings, calendar));
  }
  return next == kLastMinute ? INT64_MAX : next * kMsPerMinute;
}

}  // namespace hitd
