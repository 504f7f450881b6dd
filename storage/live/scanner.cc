#include "storage/live/scanner.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "storage/status_macros.h"

namespace hitd {

Scanner::Scanner(const DataFolder& folder, const Totals& totals, GroupCommit& log,
                 Compactor& compactor, Executor& executor, const Clock& clock,
                 const MemoryPlan& memory)
    : reader_(folder, totals),
      source_{folder, totals, compactor.history_rules()},
      store_id_(totals.state()->store_id),
      log_(log),
      compactor_(compactor),
      executor_(executor),
      clock_(clock),
      memory_(memory) {
  marks_.Note(log.end(), clock.UnixMs());
}

uint64_t Scanner::reachable_sequence() const {
  constexpr uint64_t kMaxLogBytes = uint64_t{64} << 20;
  const bool is_little = compactor_.unfolded_log_bytes() <= kMaxLogBytes &&
                         compactor_.unfolded_memory_bytes() <= memory_.table_bytes / 48;
  return is_little ? log_.last_sequence()
                   : std::max(compactor_.folded_sequence(), remembered_sequence_);
}

void Scanner::Scan(KeyScan scan, Done done) {
  if (scan.sequence > reachable_sequence()) {
    return compactor_.Request(
        [this, scan = std::move(scan), done = std::move(done)](const absl::Status& status) {
          status.ok() ? Scan(scan, done) : done(status);
        });
  }
  const uint64_t sequence = scan.sequence;
  if (sequence > compactor_.folded_sequence()) {
    remembered_sequence_ = std::max(remembered_sequence_, sequence);
  }
  OnceSynced(
      {sequence, [this, scan = std::move(scan)] { return reader_.Read(scan); }, std::move(done)});
}

void Scanner::Query(KeyRange range, Read read, Done done, Cancellation cancellation) {
  Begin({std::move(range), log_.last_sequence(), std::move(read), std::move(done),
         memory_.fold_bytes / 8, std::move(cancellation)});
}

void Scanner::QueryForLong(KeyRange range, Read read, Done done) {
  // Many of these may live at once.
  ViewRequest request{std::move(range), log_.last_sequence(), std::move(read), std::move(done),
                      memory_.fold_bytes / 128};
  if (compactor_.has_finished_once()) return Begin(std::move(request));
  compactor_.Request([this, request](const absl::Status& /*status*/) { Begin(request); });
}

void Scanner::Begin(ViewRequest request) {
  // Each query reads the unfolded log anew, which at this size takes a fifth of a second.
  constexpr uint64_t kMaxLogBytes = uint64_t{256} << 20;
  const bool is_long = compactor_.unfolded_log_bytes() > kMaxLogBytes && compactor_.error().ok();
  is_long ? OpenAfterFold(std::move(request)) : Open(std::move(request));
}

void Scanner::QueryFolded(KeyRange range, Read read, Done done) {
  // With no room for the log, a view amid the next fold's erasures waits for that fold too.
  OpenAfterFold({std::move(range), 0, std::move(read), std::move(done), 0});
}

void Scanner::QueryAt(std::shared_ptr<const TotalsSnapshot> snapshot, KeyRange range, Read read,
                      Done done) {
  Open({std::move(range), 0, std::move(read), std::move(done), 0, {}, std::move(snapshot)});
}

void Scanner::Open(ViewRequest request) {
  const auto shared = std::make_shared<ViewRequest>(std::move(request));
  const auto fits = std::make_shared<bool>(true);
  const auto work = [this, shared, fits]() -> absl::Status {
    HITD_ASSIGN_OR_RETURN(std::optional<View> view,
                          View::Open(source_, shared->range, shared->sequence,
                                     shared->max_unfolded_bytes, shared->snapshot));
    *fits = view.has_value();
    return view ? shared->read(*view) : absl::OkStatus();
  };
  OnceSynced({shared->sequence, work,
              [this, shared, fits](const absl::Status& status) {
                *fits ? shared->done(status) : OpenAfterFold(std::move(*shared));
              },
              shared->cancellation});
}

void Scanner::OpenAfterFold(ViewRequest request) {
  compactor_.Request([this, request = std::move(request)](const absl::Status& status) {
    status.ok() ? Open(request) : request.done(status);
  });
}

LogTail Scanner::Tail(int64_t span_ms) const {
  const int64_t now_ms = clock_.UnixMs();
  const TailMarks::Mark mark = marks_.Before(now_ms - span_ms, compactor_.folded().segment);
  return {store_id_, mark.position, log_.acknowledged_sequence(),
          std::clamp(mark.time_ms, now_ms - span_ms, now_ms), now_ms};
}

void Scanner::OnceSynced(Request request) {
  if (request.sequence > log_.synced_sequence()) log_.RequestSync();
  waiting_.push_back(std::move(request));
}

void Scanner::Run(std::function<absl::Status()> work, Done done, Cancellation cancellation) {
  const auto status = std::make_shared<absl::Status>();
  executor_.Submit(
      Executor::Lane::kQuery,
      [status, work = std::move(work), cancellation = std::move(cancellation)] {
        *status = cancellation != nullptr && *cancellation
                      ? absl::CancelledError("nobody waits for the answer")
                      : work();
      },
      [status, done = std::move(done)] { done(*status); });
}

void Scanner::Poll() {
  if (!marks_.IsAt(log_.end())) marks_.Note(log_.end(), clock_.UnixMs());
  if (remembered_sequence_ != 0 && remembered_sequence_ <= compactor_.folded_sequence()) {
    remembered_sequence_ = 0;
    executor_.Submit(
        Executor::Lane::kQuery, [this] { reader_.Forget(); }, [] {});
  }
  for (; !waiting_.empty() && waiting_.front().sequence <= log_.synced_sequence();
       waiting_.pop_front()) {
    Request& request = waiting_.front();
    Run(std::move(request.work), std::move(request.done), std::move(request.cancellation));
  }
}

}  // namespace hitd
