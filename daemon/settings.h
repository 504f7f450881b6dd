#pragma once

#include <sys/types.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/clock.h"
#include "storage/files/file_system.h"
#include "storage/store.h"

namespace hitd::daemon {

// What clients may send and leave unread.
struct ClientLimits {
  static ClientLimits For(size_t memory_bytes) {
    constexpr size_t kMemoryPerArgument = 64;
    constexpr size_t kMillionRepliesBytes = size_t{12} << 20;
    const size_t request_bytes = std::min(size_t{64} << 20, memory_bytes / 16);
    return {.value_bytes = request_bytes / 4,
            .request_bytes = request_bytes,
            .arguments = request_bytes / kMemoryPerArgument,
            .buffer_bytes = std::max(memory_bytes / 8, kMillionRepliesBytes)};
  }

  size_t value_bytes = 0;
  size_t request_bytes = 0;
  size_t arguments = 0;     // In one request.
  size_t buffer_bytes = 0;  // Of all clients together.
};

inline constexpr std::string_view kFlushRefusal =
    "database 0 holds the totals, and is flushed only if hitd runs with --allow-flush";

struct TcpAddress {
  std::string host;  // An IPv4 address.
  uint16_t port = 0;
};

struct MetricsSettings {
  std::optional<TcpAddress> address;
  std::vector<std::string> prefixes;
  size_t max_series = 1000;  // For each prefix.
};

struct Settings {
  bool MayFlush(Space database) const { return database != 0 || allow_flush; }
  StoreOptions store_options() const {
    return {sync_interval,
            {.every = compact_every},
            MemoryPlan::For(memory_bytes),
            values_quota_bytes,
            history,
            timezone};
  }

  Path data_dir;
  Path socket;
  mode_t socket_mode = 0660;
  std::string socket_group;  // Empty for the process's own.
  std::optional<Duration> sync_interval;
  Duration compact_every = CompactionPolicy().every;
  size_t memory_bytes = kDefaultMemoryBytes;
  size_t max_connections = 10000;
  Duration once_ttl = std::chrono::hours(24);
  uint64_t values_quota_bytes = StoreOptions().values_quota_bytes;
  bool allow_flush = false;
  std::string timezone;  // Empty for the system's.
  HistorySettings history;
  Path memcached_socket;  // Empty for none.
  int memcached_db = 0;
  MetricsSettings metrics;
};

// As the flags spell them.
std::string FormatDuration(Duration duration);
std::string FormatSync(const std::optional<Duration>& interval);

}  // namespace hitd::daemon
