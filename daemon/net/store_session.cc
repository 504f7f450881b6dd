#include "daemon/net/store_session.h"

#include <algorithm>
#include <utility>

namespace hitd::daemon {
namespace {

// How far down a pipeline one load looks for misses.
constexpr size_t kMaxKeysAhead = 1024;
// With this many bytes of keys queued, the loader has work enough.
constexpr size_t kMaxQueuedLoadBytes = size_t{256} << 10;
constexpr int64_t kMaxTurnMs = 1;

}  // namespace

Session::Progress StoreSession::Run(std::string_view input) {
  state_ = State::kReading;
  const int64_t started_ms = server_.clock.UnixMs();
  keyspace_.set_now_ms(started_ms);
  const uint64_t commands_before = server_.command_count;
  size_t consumed = 0;
  while (state_ == State::kReading) {
    const size_t reply_offset = outbox_.bytes().size();
    const size_t batch_bytes = RunBatch(input.substr(consumed));
    outbox_.Hold(reply_offset, keyspace_.TakeDependency());
    consumed += batch_bytes;
    if (state_ != State::kReading || batch_bytes == 0 || consumed == input.size()) break;
    if (server_.clock.UnixMs() > started_ms + kMaxTurnMs) state_ = State::kYielded;
  }
  return {consumed, state_, server_.command_count - commands_before};
}

StoreSession::Access StoreSession::FetchCold(std::span<const Key> keys,
                                             std::string_view later_input) {
  const auto is_resident = [this](const Key& key) { return keyspace_.IsResident(key); };
  // If a load failed and yet these are here, the unreadable key is a later request's.
  failure_ = std::exchange(load_status_, absl::OkStatus());
  if (std::ranges::all_of(keys, is_resident)) return Access::kGranted;
  if (!failure_.ok()) return Access::kFailed;

  LoadList missing;
  // A request that misses again has lost keys to eviction while it waited for others. Loading them
  // all brings them in at the same moment.
  for (const Key& key : keys) {
    if (loaded_ || !is_resident(key)) missing.Add(key);
  }
  missing.EndRequired();
  while (!later_input.empty() && missing.size() < kMaxKeysAhead &&
         server_.store.queued_load_bytes() < kMaxQueuedLoadBytes) {
    const std::span<const Key> ahead = KeysAhead(later_input);
    keyspace_.Prefetch(ahead);
    for (const Key& key : ahead) {
      if (!is_resident(key)) missing.Add(key);
    }
  }
  state_ = State::kSuspended;
  server_.store.Load(std::move(missing), [this](const absl::Status& status) {
    loaded_ = true;
    load_status_ = status;
    resume_();
  });
  return Access::kLater;
}

StoreSession::Access StoreSession::NotAdmitted(Store::Admission admission, size_t record_bytes) {
  if (admission == Store::Admission::kWait) {
    waiting_record_bytes_ = record_bytes;
    state_ = State::kWaitingToWrite;
    return Access::kLater;
  }
  ++server_.refused_write_count;
  failure_ = server_.store.refusal();
  return Access::kFailed;
}

bool StoreSession::MayWrite() {
  return server_.store.AdmitWrite(waiting_record_bytes_) != Store::Admission::kWait;
}

}  // namespace hitd::daemon
