#include "tools/bench/day_of_hits.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/cli/transfer/redis/redis_connection.h"
#include "storage/status_macros.h"
#include "tools/bench/random.h"
#include "tools/bench/requests.h"

namespace hitd::bench {
namespace {

constexpr int64_t kDaySeconds = 24 * kHourSeconds;
constexpr uint32_t kMinutesInDay = kDaySeconds / DayOfHits::kMinuteSeconds;
constexpr uint32_t kMostMinutesOfQuietKey = 5;
constexpr uint32_t kMostHitsInBusyMinute = 600;
constexpr uint32_t kMostHitsInQuietMinute = 3;
constexpr uint32_t kSetsPerRound = 10'000;

void AppendRollUp(Resolution resolution, int64_t seconds, size_t minutes,
                  std::vector<BucketCount>& buckets) {
  for (size_t i = 0; i < minutes; ++i) {
    const int64_t start = buckets[i].start / seconds * seconds;
    if (i == 0 || buckets.back().start != start) buckets.push_back({resolution, start, 0});
    buckets.back().count += buckets[i].count;
  }
}

int64_t SumSince(const std::vector<BucketCount>& minutes, int64_t from) {
  int64_t sum = 0;
  for (const BucketCount& minute : minutes) {
    if (minute.start >= from) sum += static_cast<int64_t>(minute.count);
  }
  return sum;
}

absl::Status LoadPeer(const Server& server, const DayOfHits& day) {
  HITD_ASSIGN_OR_RETURN(RedisConnection redis,
                        RedisConnection::Open({.socket = server.socket_path()}));
  const std::vector<int64_t> totals = day.HitsSince(0);
  for (uint32_t first = 0; first < totals.size(); first += kSetsPerRound) {
    const uint32_t end = std::min<uint32_t>(first + kSetsPerRound, totals.size());
    for (uint32_t key = first; key < end; ++key) {
      redis.Send({"SET", KeyName(day.keys(), key), std::to_string(totals[key])});
    }
    for (uint32_t key = first; key < end; ++key) HITD_RETURN_IF_ERROR(redis.Expect().status());
  }
  return absl::OkStatus();
}

}  // namespace

DayOfHits::DayOfHits(KeySpace keys, uint64_t seed, int64_t now)
    : keys_(std::move(keys)), seed_(seed) {
  span_.to = now / kMinuteSeconds * kMinuteSeconds;
  span_.from = span_.to - kDaySeconds;
}

std::vector<BucketCount> DayOfHits::Minutes(uint32_t key) const {
  Random random(seed_ << 32 | key);
  const bool is_busy = key < kBusyKeys;
  const uint32_t count = is_busy ? kMinutesInDay : 1 + random.Below(kMostMinutesOfQuietKey);
  const uint32_t stride = kMinutesInDay / count;
  std::vector<BucketCount> minutes;
  minutes.reserve(count);
  for (uint32_t i = 0; i < count; ++i) {
    minutes.push_back({Resolution::kMinute,
                       span_.from + (i * stride + random.Below(stride)) * kMinuteSeconds,
                       1 + random.Below(is_busy ? kMostHitsInBusyMinute : kMostHitsInQuietMinute)});
  }
  return minutes;
}

std::vector<int64_t> DayOfHits::HitsSince(int64_t from) const {
  std::vector<int64_t> hits(keys_.count);
  for (uint32_t key = 0; key < keys_.count; ++key) hits[key] = SumSince(Minutes(key), from);
  return hits;
}

absl::Status DayOfHits::Load(const Server& server) const {
  if (!server.is_hitd()) return LoadPeer(server, *this);
  HITD_ASSIGN_OR_RETURN(Client client, server.Connect());
  ImportBatch batch;
  for (uint32_t key = 0; key < keys_.count; ++key) {
    KeyRow row;
    row.key = KeyName(keys_, key);
    row.history = Minutes(key);
    row.content = {KeyContent::Type::kCounter, SumSince(row.history, 0)};
    const size_t minutes = row.history.size();
    AppendRollUp(Resolution::kHour, kHourSeconds, minutes, row.history);
    AppendRollUp(Resolution::kDay, kDaySeconds, minutes, row.history);
    while (!batch.Add(row)) {
      HITD_RETURN_IF_ERROR(client.Import(batch, {.mode = ImportMode::kReplace}).status());
      batch.Clear();
    }
  }
  return client.Import(batch, {.mode = ImportMode::kReplace}).status();
}

}  // namespace hitd::bench
