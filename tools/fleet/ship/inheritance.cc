#include "tools/fleet/ship/inheritance.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <string>
#include <utility>

#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

using Notes = std::vector<std::pair<std::string, std::string>>;

// Hashed, because the longest key leaves no room for more in a note's name.
std::string NoteName(uint64_t origin, const std::string& key) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(key.data(), key.size(), origin);
  return fmt::format("fleet:{:016x}{:016x}", hash.high64, hash.low64);
}

std::string AsNote(const Inherited& inherited) {
  if (inherited.empty()) return "";
  return fmt::format("{},{},{},{}", inherited.listed,
                     inherited.total ? std::to_string(*inherited.total) : "",
                     inherited.expires_at_ms, FormatBucketCounts(inherited.last_buckets));
}

absl::StatusOr<Inherited> FromNote(const std::string& note) {
  const std::vector<std::string> fields = absl::StrSplit(note, ',');
  Inherited inherited;
  if (fields.size() != 4 || !absl::SimpleAtoi(fields[0], &inherited.listed) ||
      (!fields[1].empty() && !absl::SimpleAtoi(fields[1], &inherited.total.emplace())) ||
      !absl::SimpleAtoi(fields[2], &inherited.expires_at_ms)) {
    return absl::DataLossError("a note named fleet:... in hitd is not one that hit-fleet wrote");
  }
  HITD_ASSIGN_OR_RETURN(inherited.last_buckets, ParseBucketCounts(fields[3]));
  return inherited;
}

}  // namespace

Inherited Inherited::From(const ChangedCounter& counter) {
  Inherited inherited = {.total = counter.total, .expires_at_ms = counter.expires_at_ms};
  std::vector<BucketCount>& last = inherited.last_buckets;
  for (const BucketCount& bucket : counter.history) {
    if (!last.empty() && last.back().resolution == bucket.resolution) last.pop_back();
    last.push_back(bucket);
  }
  return inherited;
}

OwnCounter Subtract(const ChangedCounter& counter, bool is_full_feed, int64_t now_ms,
                    Inherited& inherited) {
  // A counter that outlives its inherited expiry under another one has been created anew.
  const bool has_lapsed = inherited.expires_at_ms != 0 && inherited.expires_at_ms <= now_ms &&
                          inherited.expires_at_ms != counter.expires_at_ms;
  const bool is_erased = counter.is_whole && !is_full_feed;
  if (!counter.total || has_lapsed || is_erased) inherited.total.reset();
  if (is_erased) inherited.last_buckets.clear();
  inherited.expires_at_ms = inherited.total ? counter.expires_at_ms : 0;

  OwnCounter own;
  if (counter.total && counter.total != inherited.total) {
    own.total = WideCount(*counter.total) - inherited.total.value_or(0);
  }
  for (BucketCount bucket : counter.history) {
    const auto last =
        std::ranges::find(inherited.last_buckets, bucket.resolution, &BucketCount::resolution);
    if (last != inherited.last_buckets.end()) {
      if (bucket.start < last->start) continue;
      if (bucket.start == last->start) bucket.count -= last->count;
    }
    if (bucket.count != 0 || !counter.is_whole) own.history.push_back(bucket);
  }
  return own;
}

absl::StatusOr<int64_t> RecordInheritance(Client& daemon, uint64_t origin, ChangeSnapshot& source) {
  for (int64_t count = 0;;) {
    HITD_ASSIGN_OR_RETURN(const std::vector<ChangedCounter> page, source.pages.Next());
    if (page.empty()) return count;
    Notes notes;
    notes.reserve(page.size());
    for (const ChangedCounter& counter : page) {
      notes.emplace_back(NoteName(origin, counter.key), AsNote(Inherited::From(counter)));
    }
    HITD_RETURN_IF_ERROR(daemon.SetNotes(notes));
    count += std::ssize(page);
  }
}

absl::StatusOr<std::vector<OwnCounter>> LeaveOutInherited(Client& daemon, const HostNote& note,
                                                          const Shipment& shipment,
                                                          const std::vector<ChangedCounter>& page) {
  std::vector<std::string> names;
  names.reserve(page.size());
  for (const ChangedCounter& counter : page) names.push_back(NoteName(note.origin, counter.key));
  HITD_ASSIGN_OR_RETURN(const auto texts, daemon.ReadNotes(names));

  std::vector<OwnCounter> own;
  own.reserve(page.size());
  Notes changed;
  for (size_t i = 0; i < page.size(); ++i) {
    Inherited inherited;
    if (texts[i]) {
      HITD_ASSIGN_OR_RETURN(inherited, FromNote(*texts[i]));
    }
    // A full shipment that did not meet the counter has shown it to be gone.
    if (inherited.listed < note.listed) inherited = {};
    if (shipment.is_full) inherited.listed = shipment.stamp;
    own.push_back(Subtract(page[i], shipment.is_full, shipment.host_time * 1000, inherited));
    if (std::string text = AsNote(inherited); text != texts[i].value_or("")) {
      changed.emplace_back(std::move(names[i]), std::move(text));
    }
  }
  HITD_RETURN_IF_ERROR(daemon.SetNotes(changed));
  return own;
}

}  // namespace hitd::fleet
