#include "client/cli/rate_tracker.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace hitd {
namespace {

constexpr double kWeightOfNewRate = 0.4;
constexpr int64_t kRoundingMs = 1;

bool IsIdle(const WatchedCounter& counter) {
  return std::ranges::all_of(counter.rates, [](const auto& rate) { return rate.value_or(0) == 0; });
}

double Speed(const WatchedCounter& counter) { return std::abs(counter.rates.back().value_or(0)); }

}  // namespace

std::vector<std::string> RateTracker::Start(const ActiveReply& tail, size_t asked,
                                            std::chrono::milliseconds window) {
  const int64_t tail_ms = tail.to_ms - tail.from_ms;
  tail_seconds_ = static_cast<double>(tail_ms) / 1000;
  saw_whole_window_ = tail_ms > 0 && tail_ms + kRoundingMs >= window.count();

  absl::flat_hash_map<std::string, double> counts;
  for (const auto& [key, count] : tail.keys) counts[key] = static_cast<double>(count);
  std::vector<Tracked> kept;
  for (Tracked& each : tracked_) {
    each.count_in_tail = tail.keys.size() < asked ? std::optional(0.0) : std::nullopt;
    const auto listed = counts.extract(each.counter.key);
    if (listed) each.count_in_tail = listed.mapped();
    // Where hits spread over many keys, each tail names other ones. They get a second reading too.
    const bool awaits_rate = !each.score && each.counter.rates.size() == 1;
    const bool is_busy = kept.size() < asked && !IsIdle(each.counter);
    if (listed || awaits_rate || is_busy) kept.push_back(std::move(each));
  }
  for (const auto& [key, count] : counts) {
    kept.push_back({.counter = {.key = key}, .count_in_tail = count});
  }
  tracked_ = std::move(kept);

  std::vector<std::string> keys;
  keys.reserve(tracked_.size());
  for (const Tracked& each : tracked_) keys.push_back(each.counter.key);
  return keys;
}

void RateTracker::Finish(std::span<const KeyContent> contents,
                         std::chrono::duration<double> elapsed) {
  for (size_t i = 0; i < tracked_.size(); ++i) {
    Tracked& each = tracked_[i];
    Append(each, RateOf(each, contents[i].total, elapsed.count()));
    each.counter.total = contents[i].total;
    each.total_is_fresh = true;
  }
  std::ranges::sort(tracked_, [](const Tracked& a, const Tracked& b) {
    return a.score != b.score ? a.score > b.score : a.counter.key < b.counter.key;
  });
}

void RateTracker::Miss() {
  for (Tracked& each : tracked_) {
    Append(each, std::nullopt);
    each.total_is_fresh = false;
  }
}

std::vector<WatchedCounter> RateTracker::Busiest(size_t limit) const {
  std::vector<WatchedCounter> busiest;
  for (const Tracked& each : tracked_) {
    if (busiest.size() < limit && !IsIdle(each.counter)) busiest.push_back(each.counter);
  }
  return busiest;
}

std::vector<WatchedCounter> RateTracker::Moving(size_t limit) const {
  std::vector<WatchedCounter> moving;
  for (const Tracked& each : tracked_) {
    if (Speed(each.counter) > 0) moving.push_back(each.counter);
  }
  std::ranges::stable_sort(moving, std::greater(), Speed);
  moving.resize(std::min(moving.size(), limit));
  return moving;
}

std::optional<double> RateTracker::RateOf(const Tracked& tracked, int64_t total,
                                          double elapsed_seconds) const {
  if (saw_whole_window_ && tracked.count_in_tail) return *tracked.count_in_tail / tail_seconds_;
  if (!tracked.total_is_fresh) return std::nullopt;
  const auto change = static_cast<double>(absl::int128(total) - tracked.counter.total);
  // A total that fell without decrements was set, deleted or expired.
  if (change < 0 && tracked.count_in_tail.value_or(0) >= 0) return std::nullopt;
  return change / elapsed_seconds;
}

void RateTracker::Append(Tracked& tracked, std::optional<double> rate) {
  auto& rates = tracked.counter.rates;
  if (rates.size() == WatchedCounter::kMaxRates) rates.erase(rates.begin());
  rates.push_back(rate);
  if (!rate) return;
  const double speed = std::abs(*rate);
  tracked.score = std::lerp(tracked.score.value_or(speed), speed, kWeightOfNewRate);
}

}  // namespace hitd
