#include "storage/live/reaper.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/store.h"

namespace hitd {
namespace {

using std::chrono::milliseconds;

constexpr size_t kExpiredPerPage = 512;
constexpr uint64_t kSurvivorsPerPage = 100'000;

// About fifty times what reading them takes.
constexpr Duration kRestPerSurvivor = std::chrono::microseconds(8);
constexpr Duration kRestPerValueByte = std::chrono::nanoseconds(20);
constexpr Duration kMinRest = std::chrono::seconds(1);
constexpr Duration kRestAfterError = std::chrono::minutes(10);
// The wall clock may be set meanwhile.
constexpr int64_t kMaxSleepMs = int64_t{600} * 1000;

}  // namespace

Instant Reaper::Poll() {
  if (waiting_for_job_) return kNever;
  if (!expired_.empty()) return DeleteExpired();
  if (space_ == kSpaceCount) return BeginPassIfDue();
  ScanNextPage();
  return waiting_for_job_ ? kNever : Instant();
}

Instant Reaper::BeginPassIfDue() {
  Keyspace& keyspace = store_.keyspace();
  if (keyspace.earliest_expiry_ms() == Keyspace::kNoExpiry) return kNever;
  const Instant now = clock_.Now();
  const int64_t wait_ms = std::min(keyspace.earliest_expiry_ms() + 1 - time_.UnixMs(), kMaxSleepMs);
  if (wait_ms > 0 || now < rested_at_) {
    return std::max(rested_at_, now + milliseconds(std::max<int64_t>(wait_ms, 0)));
  }
  // Too much is unfolded for a pass to see anything new. The next compaction will do, unless
  // somebody needs the room now.
  if (const uint64_t reachable = scanner_.reachable_sequence();
      reachable <= sequence_ && reachable < store_.last_sequence()) {
    if (!keyspace.TakeQuotaRefusal()) return kNever;
    waiting_for_job_ = true;
    store_.Compact([this](const absl::Status& status) {
      waiting_for_job_ = false;
      if (!status.ok()) EndPass(kMinRest);
    });
    return kNever;
  }
  space_ = 0;
  next_name_.clear();
  earned_rest_ = {};
  sequence_ = scanner_.reachable_sequence();
  // If the pass cannot see the latest expiries, another has to follow.
  if (sequence_ == store_.last_sequence()) keyspace.ForgetExpiries();
  return Instant();
}

void Reaper::ScanNextPage() {
  const Censuses& censuses = store_.keyspace().censuses();
  for (; space_ < kSpaceCount && censuses[space_].expiring_keys == 0; ++space_) next_name_.clear();
  if (space_ == kSpaceCount) return EndPass(earned_rest_);

  const auto page = std::make_shared<Page>();
  const auto visit = [page, now_ms = time_.UnixMs()](std::string_view name, const KeyFacts& facts) {
    if (page->expired.size() == kExpiredPerPage || page->survivors == kSurvivorsPerPage) {
      page->next_name = name;
      return page->is_last = false;
    }
    if (facts.IsExpiredAt(now_ms)) {
      page->expired.emplace_back(name);
      return true;
    }
    ++page->survivors;
    if (facts.expires_at_ms != 0) {
      page->earliest_expiry_ms = std::min(page->earliest_expiry_ms, facts.expires_at_ms);
    }
    return true;
  };
  waiting_for_job_ = true;
  store_.Scan({.space = space_, .first_name = next_name_, .sequence = sequence_, .visit = visit},
              [this, page](const absl::Status& status) { TakePage(*page, status); });
}

void Reaper::TakePage(Page& page, const absl::Status& status) {
  waiting_for_job_ = false;
  Keyspace& keyspace = store_.keyspace();
  if (!status.ok()) {
    spdlog::error("cannot look for expired keys: {}", std::string(status.message()));
    keyspace.NoteExpiry(0);
    return EndPass(kRestAfterError);
  }
  keyspace.NoteExpiry(page.earliest_expiry_ms);
  earned_rest_ += page.survivors * kRestPerSurvivor;
  expired_space_ = space_;
  expired_ = std::move(page.expired);
  next_name_ = std::move(page.next_name);
  if (!page.is_last) return;
  earned_rest_ += keyspace.censuses()[space_].value_bytes * kRestPerValueByte;
  if (++space_ == kSpaceCount) EndPass(earned_rest_);
}

Instant Reaper::DeleteExpired() {
  Keyspace& keyspace = store_.keyspace();
  const int64_t now_ms = time_.UnixMs();
  Store::Admission admission = Store::Admission::kAdmitted;
  LoadList cold;
  std::erase_if(expired_, [&](const std::string& name) {
    const Key key(expired_space_, name);
    if (admission == Store::Admission::kAdmitted) {
      admission = store_.AdmitWrite(name.size() + kMaxRecordOverheadBytes);
    }
    if (admission != Store::Admission::kAdmitted) return false;
    if (!keyspace.IsResident(key)) {
      cold.Add(key);
      if (cold.size() == 1) cold.EndRequired();
      return false;
    }
    deleted_count_ += keyspace.DeleteIfExpired(key, now_ms) ? 1 : 0;
    return true;
  });
  if (admission == Store::Admission::kWait) return clock_.Now() + milliseconds(10);
  if (admission == Store::Admission::kRefused) return clock_.Now() + kMinRest;
  if (cold.size() == 0) return Instant();

  waiting_for_job_ = true;
  store_.Load(std::move(cold), [this](const absl::Status& status) {
    waiting_for_job_ = false;
    if (status.ok()) {
      DeleteExpired();  // Now, while they are resident. The turn's end asks for the next step.
    } else {
      Page none;
      expired_.clear();
      TakePage(none, status);
    }
  });
  return kNever;
}

void Reaper::EndPass(Duration rest) {
  space_ = kSpaceCount;
  rested_at_ = clock_.Now() + std::max(rest, kMinRest);
}

}  // namespace hitd
