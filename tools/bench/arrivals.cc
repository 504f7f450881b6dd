#include "tools/bench/arrivals.h"

#include <thread>

#include "client/cli/transfer/redis/redis_connection.h"
#include "storage/status_macros.h"
#include "tools/bench/day_of_hits.h"
#include "tools/bench/random.h"
#include "tools/bench/requests.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {

Arrivals::Arrivals(const std::string& socket_path, const KeySpace& keys)
    : thread_(std::async(std::launch::async, &Arrivals::Run, this, socket_path, keys)) {}

absl::Status Arrivals::Stop() {
  stopping_ = true;
  return thread_.get();
}

uint32_t Arrivals::KeyOf(uint64_t hit, uint32_t key_count) {
  return Random(hit).Below(hit % 2 == 0 ? DayOfHits::kBusyKeys : key_count);
}

absl::Status Arrivals::Run(const std::string& socket_path, const KeySpace& keys) {
  HITD_ASSIGN_OR_RETURN(RedisConnection server, RedisConnection::Open({.socket = socket_path}));
  for (const Clock::time_point start = Clock::now(); !stopping_;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    sent_ = static_cast<uint64_t>(SecondsSince(start) * kHitsPerSecond);
    for (uint64_t hit = acknowledged_; hit < sent_; ++hit) {
      server.Send({"INCR", KeyName(keys, KeyOf(hit, keys.count))});
    }
    for (; acknowledged_ < sent_; ++acknowledged_) HITD_RETURN_IF_ERROR(server.Expect().status());
  }
  return absl::OkStatus();
}

}  // namespace hitd::bench
