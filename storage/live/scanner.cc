#include "storage/live/scanner.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace hitd {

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
  if (scan.sequence > log_.synced_sequence()) log_.RequestSync();
  waiting_.push_back({std::move(scan), std::move(done)});
}

void Scanner::Poll() {
  if (remembered_sequence_ != 0 && remembered_sequence_ <= compactor_.folded_sequence()) {
    remembered_sequence_ = 0;
    executor_.Submit(
        Executor::Lane::kQuery, [this] { reader_.Forget(); }, [] {});
  }
  for (; !waiting_.empty() && waiting_.front().scan.sequence <= log_.synced_sequence();
       waiting_.pop_front()) {
    const auto request = std::make_shared<Request>(std::move(waiting_.front()));
    if (request->scan.sequence > compactor_.folded_sequence()) {
      remembered_sequence_ = std::max(remembered_sequence_, request->scan.sequence);
    }
    executor_.Submit(
        Executor::Lane::kQuery, [this, request] { request->status = reader_.Read(request->scan); },
        [request] { request->done(request->status); });
  }
}

}  // namespace hitd
